/* Mitsuba's `serialized` meshes. A file is a run of meshes, each a magic number, a version and a zlib stream;
 * then the offset of each, and their count. Only the wanted mesh is read, since a scene may name thousands.
 */
#include "formats/mesh_reader.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC = 0x041c, HEADER_SIZE = 4 };
enum { NORMALS = 1, OLD_UVS = 2, OLD_COLOURS = 8, OLD_DOUBLES = 0x2000 }; /* flags of versions 3 and 4 */
enum { FRAMES = 2, UVS = 4, FACE_NORMALS = 0x10 };                        /* and of version 5 */

typedef struct stream {
    bl_mesh_reader reader;
    int file;
    size_t file_size, start, end; /* the mesh lies between these bytes of the file */
    struct libdeflate_decompressor *inflater;
    uint8_t *packed, *data;
    size_t size, taken; /* of `data` */
} stream;

static _Noreturn void fail_to_read(const stream *s) {
    bl_throw(BL_IO, "cannot read %s: %s", s->reader.place.file, strerror(errno));
}

static void fetch(const stream *s, void *out, size_t offset, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = 0;
        if (offset < s->file_size)
            got = pread(s->file, (char *)out + done, size - done, (off_t)(offset + done));
        if (got < 0) fail_to_read(s);
        if (!got) bl_mesh_throw(&s->reader, "the file ends too soon, at byte %zu", s->file_size);
        done += (size_t)got;
    }
}

static size_t fetch_integer(const stream *s, size_t offset, size_t size) {
    uint64_t value = 0;
    fetch(s, &value, offset, size);
    return value;
}

static size_t fetch_version(const stream *s, size_t offset) {
    size_t header = fetch_integer(s, offset, HEADER_SIZE), version = header >> 16;
    if ((header & 0xffff) != MAGIC)
        bl_mesh_throw(&s->reader, "byte %zu does not start a serialized mesh", offset);
    if (version < 3 || version > 5)
        bl_throw_at(BL_UNSUPPORTED, s->reader.place, "version %zu is not supported; 3, 4 and 5 are", version);
    return version;
}

/* The first mesh can do without the list. */
static void find_mesh(stream *s, size_t index) {
    size_t entry = fetch_version(s, 0) == 3 ? 4 : 8, count = fetch_integer(s, s->file_size - 4, 4);
    size_t list = s->file_size - 4 - count * entry;
    bool listed = count && count * entry + 4 <= s->file_size && fetch_integer(s, list, entry) == 0;
    s->end = s->file_size;
    if (!listed && index == 0) return;
    if (!listed) bl_mesh_throw(&s->reader, "the list of meshes at its end is missing");
    if (index >= count)
        bl_mesh_throw(&s->reader, "shape_index is %zu, but there are only %zu meshes", index, count);
    s->start = fetch_integer(s, list + index * entry, entry);
    size_t next = index + 1 < count ? fetch_integer(s, list + (index + 1) * entry, entry) : 0;
    if (next > s->start && next - s->start > HEADER_SIZE && next < s->end) s->end = next;
}

/* libdeflate is much faster than zlib, but needs room for all its output. The first guess nearly always
 * holds, and room that is not written costs nothing. */
static void inflate_mesh(stream *s) {
    size_t size = s->end - s->start - HEADER_SIZE;
    if (!(s->packed = bl_alloc(size, 1))) bl_rethrow(BL_NO_MEMORY);
    if (!(s->inflater = libdeflate_alloc_decompressor())) bl_rethrow(bl_fail_no_memory());
    fetch(s, s->packed, s->start + HEADER_SIZE, size);
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    for (size_t room = 6 * size + 1024; result == LIBDEFLATE_INSUFFICIENT_SPACE; room *= 4) {
        bl_free(s->data);
        if (!(s->data = bl_alloc(room, 1))) bl_rethrow(BL_NO_MEMORY);
        result = libdeflate_zlib_decompress(s->inflater, s->packed, size, s->data, room, &s->size);
    }
    if (result != LIBDEFLATE_SUCCESS)
        bl_mesh_throw(&s->reader, "the mesh in bytes %zu to %zu is cut off or corrupt", s->start, s->end);
    bl_free(s->packed);
    s->packed = NULL;
}

/* The next bytes, which may not be aligned. */
static const uint8_t *advance(stream *s, size_t size) {
    if (size > s->size - s->taken)
        bl_mesh_throw(&s->reader, "the mesh at byte %zu stops short of what its header promises", s->start);
    s->taken += size;
    return s->data + s->taken - size;
}

static void take(stream *s, void *out, size_t size) { memcpy(out, advance(s, size), size); }

static uint64_t take_integer(stream *s, size_t size) {
    uint64_t value = 0;
    take(s, &value, size);
    return value;
}

/* A count of items of `item_size` bytes, which the rest of the mesh could hold. */
static uint32_t take_count(stream *s, size_t size, size_t item_size, const char *what) {
    size_t count = take_integer(s, size), left = s->size - s->taken;
    if (count > BL_MAX_MESH_SIZE || count * item_size > left)
        bl_mesh_throw(&s->reader, "the header at byte %zu promises %zu %s, but only %zu bytes follow",
                      s->start, count, what, left);
    return (uint32_t)count;
}

static const char *take_name(stream *s) {
    uint32_t length = take_count(s, 4, 1, "letters");
    return bl_arena_format(&s->reader.scratch, "%.*s", (int)length, (const char *)advance(s, length));
}

/* With no `out`, they are dropped. */
static void take_reals(stream *s, float *out, size_t width, bool doubles) {
    size_t count = width * s->reader.mesh.vertex_count;
    if (!out) advance(s, count * (doubles ? sizeof(double) : sizeof(float)));
    else if (!doubles) take(s, out, count * sizeof *out);
    else
        for (size_t i = 0; i < count; i++) {
            double value = 0;
            take(s, &value, sizeof value);
            out[i] = (float)value;
        }
}

static void take_sizes(stream *s, bool normals, bool uvs) {
    bl_mesh_data *mesh = &s->reader.mesh;
    mesh->vertex_count = take_count(s, 8, 12, "vertices");
    mesh->face_count = take_count(s, 8, 12, "faces");
    mesh->positions = bl_mesh_array(mesh->vertex_count, 3);
    if (normals && !s->reader.options.face_normals) mesh->normals = bl_mesh_array(mesh->vertex_count, 3);
    if (uvs) mesh->uvs = bl_mesh_array(mesh->vertex_count, 2);
    mesh->faces = bl_mesh_array(mesh->face_count, 3);
}

/* Versions 3 and 4 have an array for each quantity. */
static void take_arrays(stream *s, uint64_t flags, bool named) {
    bl_mesh_data *mesh = &s->reader.mesh;
    bool doubles = flags & OLD_DOUBLES;
    while (named) named = take_integer(s, 1);
    take_sizes(s, flags & NORMALS, flags & OLD_UVS);
    take_reals(s, mesh->positions, 3, doubles);
    if (flags & NORMALS) take_reals(s, mesh->normals, 3, doubles);
    if (flags & OLD_UVS) take_reals(s, mesh->uvs, 2, doubles);
    if (flags & OLD_COLOURS)
        take_reals(s, bl_mesh_new_attribute(&s->reader, "vertex_color", false, 3, mesh->vertex_count), 3,
                   doubles);
    take(s, mesh->faces, (size_t)12 * mesh->face_count);
}

/* A frame is stored as the stereographic projection p of its quaternion, and the normal is its z axis. */
static void frame_to_normal(float p[3]) {
    float scale = 2 / (1 + p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
    float w = scale - 1, x = scale * p[0], y = scale * p[1], z = scale * p[2];
    p[0] = 2 * (x * z + w * y);
    p[1] = 2 * (y * z - w * x);
    p[2] = 1 - 2 * (x * x + y * y);
}

static void take_attribute(stream *s) {
    bl_mesh_reader *r = &s->reader;
    const char *name = take_name(s);
    if (take_integer(s, 1) & 1)
        bl_throw_at(BL_UNSUPPORTED, r->place, "the attribute \"%s\" holds spectral coefficients", name);
    uint32_t channels = (uint32_t)take_integer(s, 4);
    if (channels < 1 || channels > 4)
        bl_mesh_throw(r, "the attribute \"%s\" has %u channels", name, channels);
    bool per_face = !strncmp(name, "face_", 5);
    size_t count = per_face ? r->mesh.face_count : r->mesh.vertex_count;
    take(s, bl_mesh_new_attribute(r, name, per_face, channels, count), count * channels * sizeof(float));
}

/* Version 5 has a record for each vertex and each face. */
static void take_records(stream *s, uint64_t flags) {
    bl_mesh_data *mesh = &s->reader.mesh;
    take_name(s);
    take_sizes(s, flags & NORMALS, flags & UVS);
    mesh->face_normals = flags & FACE_NORMALS;
    mesh->point_count = take_count(s, 8, 4, "points");
    if (mesh->point_count > mesh->vertex_count)
        bl_mesh_throw(&s->reader, "there are more points than vertices");
    bool normal_groups = take_integer(s, 8);
    const uint8_t *vertex = advance(s, (size_t)32 * mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++, vertex += 32) {
        memcpy(mesh->positions + 3 * i, vertex, 12);
        if (mesh->normals) memcpy(mesh->normals + 3 * i, vertex + 12, 12);
        if (mesh->normals && flags & FRAMES) frame_to_normal(mesh->normals + 3 * i);
        if (mesh->uvs) memcpy(mesh->uvs + 2 * i, vertex + 24, 8);
    }
    for (size_t i = 0; i < mesh->face_count; i++) {
        take(s, mesh->faces + 3 * i, 12);
        if (take_integer(s, 4) & INT32_MAX)
            bl_throw_at(BL_UNSUPPORTED, s->reader.place, "face %zu has a material of its own", i);
    }
    if (mesh->point_count)
        take(s, mesh->points = bl_mesh_array(mesh->vertex_count, 1), (size_t)4 * mesh->vertex_count);
    if (normal_groups) advance(s, (size_t)4 * mesh->vertex_count);
    for (uint64_t count = take_integer(s, 4); count; count--) take_attribute(s);
}

static void read_serialized(void *argument) {
    stream *s = argument;
    struct stat about;
    s->file = open(s->reader.place.file, O_RDONLY | O_CLOEXEC);
    if (s->file < 0 || fstat(s->file, &about)) fail_to_read(s);
    s->file_size = (size_t)about.st_size;
    find_mesh(s, s->reader.options.shape_index);
    size_t version = fetch_version(s, s->start);
    inflate_mesh(s);
    uint64_t flags = take_integer(s, 4);
    if (version == 5) take_records(s, flags);
    else take_arrays(s, flags, version == 4);
    if (s->taken < s->size)
        bl_mesh_throw(&s->reader, "the mesh at byte %zu is longer than its header says", s->start);
    bl_mesh_flip_uvs(&s->reader);
}

bl_status bl_mesh_read_serialized(bl_mesh_data *out, const char *path, const bl_mesh_options *options) {
    stream s = {.file = -1};
    bl_status status = bl_mesh_read(out, read_serialized, &s.reader, path, options);
    libdeflate_free_decompressor(s.inflater);
    bl_free(s.packed);
    bl_free(s.data);
    if (s.file >= 0) close(s.file);
    return status;
}
