/* Mitsuba's `serialized` meshes. A file is a run of meshes, each a magic number, a version and a zlib stream;
 * then the offset of each, and their count. Only the wanted mesh is read, since a scene may name thousands.
 */
#include "formats/mesh_reader.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MAGIC = 0x041c, BUFFER_SIZE = 1 << 16, BEST_DEFLATE_RATIO = 1032 };
enum { NORMALS = 1, OLD_UVS = 2, OLD_COLOURS = 8, OLD_DOUBLES = 0x2000 }; /* flags of versions 3 and 4 */
enum { FRAMES = 2, UVS = 4, FACE_NORMALS = 0x10 };                        /* and of version 5 */

typedef struct stream {
    bl_mesh_reader reader;
    int file;
    uint64_t size, offset; /* of the file, and of the next bytes to fetch */
    uint8_t *buffer;
    z_stream zlib;
} stream;

static void *zlib_allocate(void *user, unsigned count, unsigned size) {
    return (void)user, bl_alloc(count, size);
}
static void zlib_release(void *user, void *memory) { (void)user, bl_free(memory); }

static _Noreturn void fail_to_read(const stream *s) {
    bl_throw(BL_IO, "cannot read %s: %s", s->reader.place.file, strerror(errno));
}

/* At least `least` and at most `most` bytes from the file's current offset. */
static size_t fetch(stream *s, void *out, size_t least, size_t most) {
    ssize_t got = s->offset < s->size ? pread(s->file, out, most, (off_t)s->offset) : 0;
    if (got < 0) fail_to_read(s);
    if ((size_t)got < least)
        bl_mesh_throw(&s->reader, "the file ends too soon, at byte %zu", (size_t)s->size);
    s->offset += (size_t)got;
    return (size_t)got;
}

static uint64_t fetch_integer(stream *s, uint64_t offset, size_t size) {
    uint64_t value = 0;
    s->offset = offset;
    fetch(s, &value, size, size);
    return value;
}

/* Returns the version. */
static uint64_t fetch_header(stream *s, uint64_t offset) {
    uint64_t header = fetch_integer(s, offset, 4), version = header >> 16;
    if ((header & 0xffff) != MAGIC)
        bl_mesh_throw(&s->reader, "byte %zu does not start a serialized mesh", (size_t)offset);
    if (version < 3 || version > 5)
        bl_throw_at(BL_UNSUPPORTED, s->reader.place, "version %zu is not supported; 3, 4 and 5 are",
                    (size_t)version);
    return version;
}

static uint64_t seek_mesh(stream *s, uint64_t index) {
    uint64_t version = fetch_header(s, 0), entry = version == 3 ? 4 : 8;
    if (index == 0) return version;
    uint64_t count = fetch_integer(s, s->size - 4, 4);
    if (count * entry + 4 > s->size) bl_mesh_throw(&s->reader, "the list of meshes at its end is missing");
    if (index >= count)
        bl_mesh_throw(&s->reader, "shape_index is %zu, but there are only %zu meshes", (size_t)index,
                      (size_t)count);
    return fetch_header(s, fetch_integer(s, s->size - 4 - (count - index) * entry, entry));
}

/* Fills `out` unless the stream ends first, and says how many bytes that was. */
static size_t inflate_some(stream *s, void *out, size_t size) {
    z_stream *z = &s->zlib;
    z->next_out = out;
    z->avail_out = (unsigned)BL_MIN(size, 1U << 30);
    for (int result = Z_OK; z->avail_out && result != Z_STREAM_END;) {
        result = inflate(z, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR) bl_rethrow(bl_fail_no_memory());
        if (result == Z_DATA_ERROR || result == Z_NEED_DICT)
            bl_mesh_throw(&s->reader, "it is corrupt before byte %zu: %s", (size_t)s->offset - z->avail_in,
                          z->msg ? z->msg : "not a plain zlib stream");
        if (result != Z_BUF_ERROR) continue;
        z->next_in = s->buffer;
        z->avail_in = (unsigned)fetch(s, s->buffer, 1, BUFFER_SIZE);
    }
    return (size_t)(z->next_out - (uint8_t *)out);
}

static void *take(stream *s, void *out, size_t size) {
    for (size_t done = 0, got = 0; done < size; done += got)
        if (!(got = inflate_some(s, (char *)out + done, size - done)))
            bl_mesh_throw(&s->reader, "the mesh stops short of what its header promises");
    return out;
}

static uint64_t take_integer(stream *s, size_t size) {
    uint64_t value = 0;
    take(s, &value, size);
    return value;
}

/* A count of items of `item_size` bytes, which the rest of the file could hold. */
static uint32_t take_count(stream *s, size_t size, size_t item_size, const char *what) {
    uint64_t count = take_integer(s, size), left = s->size - s->offset + s->zlib.avail_in;
    if (count > BL_MAX_MESH_SIZE || count * item_size / BEST_DEFLATE_RATIO > left + 1)
        bl_mesh_throw(&s->reader, "the header promises %zu %s, but only %zu bytes follow", (size_t)count,
                      what, (size_t)left);
    return (uint32_t)count;
}

static void *take_scratch(stream *s, size_t size) {
    return take(s, BL_NEW(&s->reader.scratch, char, size + 1), size);
}

/* With no `out`, they are dropped. */
static void take_reals(stream *s, float *out, size_t width, bool doubles) {
    size_t count = width * s->reader.mesh.vertex_count;
    if (out && !doubles) {
        take(s, out, count * sizeof *out);
        return;
    }
    const double *values = take_scratch(s, count * (doubles ? sizeof(double) : sizeof(float)));
    for (size_t i = 0; out && i < count; i++) out[i] = (float)values[i];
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
        take_reals(s, bl_mesh_add_attribute(&s->reader, "vertex_color", false, 3, mesh->vertex_count), 3,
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
    const char *name = take_scratch(s, take_count(s, 4, 1, "letters"));
    if (take_integer(s, 1) & 1)
        bl_throw_at(BL_UNSUPPORTED, r->place, "the attribute \"%s\" holds spectral coefficients", name);
    uint32_t channels = (uint32_t)take_integer(s, 4);
    if (channels < 1 || channels > 4)
        bl_mesh_throw(r, "the attribute \"%s\" has %u channels", name, channels);
    bool per_face = !strncmp(name, "face_", 5);
    size_t count = per_face ? r->mesh.face_count : r->mesh.vertex_count;
    take(s, bl_mesh_add_attribute(r, name, per_face, channels, count), count * channels * sizeof(float));
}

/* Version 5 has a record for each vertex and each face. */
static void take_records(stream *s, uint64_t flags) {
    bl_mesh_data *mesh = &s->reader.mesh;
    take_scratch(s, take_count(s, 4, 1, "letters"));
    take_sizes(s, flags & NORMALS, flags & UVS);
    mesh->face_normals = flags & FACE_NORMALS;
    mesh->point_count = take_count(s, 8, 4, "points");
    if (mesh->point_count > mesh->vertex_count)
        bl_mesh_throw(&s->reader, "there are more points than vertices");
    bool normal_groups = take_integer(s, 8);
    const float *vertex = take_scratch(s, (size_t)32 * mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++, vertex += 8) {
        memcpy(mesh->positions + 3 * i, vertex, 12);
        if (mesh->normals) memcpy(mesh->normals + 3 * i, vertex + 3, 12);
        if (mesh->normals && flags & FRAMES) frame_to_normal(mesh->normals + 3 * i);
        if (mesh->uvs) memcpy(mesh->uvs + 2 * i, vertex + 6, 8);
    }
    const uint32_t *face = take_scratch(s, (size_t)16 * mesh->face_count);
    for (size_t i = 0; i < mesh->face_count; i++, face += 4) {
        memcpy(mesh->faces + 3 * i, face, 12);
        if (face[3] << 1)
            bl_throw_at(BL_UNSUPPORTED, s->reader.place, "face %zu has a material of its own", i);
    }
    if (mesh->point_count)
        take(s, mesh->points = bl_mesh_array(mesh->vertex_count, 1), (size_t)4 * mesh->vertex_count);
    if (normal_groups) take_scratch(s, (size_t)4 * mesh->vertex_count);
    for (uint64_t count = take_integer(s, 4); count; count--) take_attribute(s);
}

static void read_serialized(void *argument) {
    stream *s = argument;
    struct stat about;
    s->file = open(s->reader.place.file, O_RDONLY | O_CLOEXEC);
    if (s->file < 0 || fstat(s->file, &about)) fail_to_read(s);
    s->size = (uint64_t)about.st_size;
    s->buffer = BL_NEW(&s->reader.scratch, uint8_t, BUFFER_SIZE);
    if (inflateInit(&s->zlib) != Z_OK) bl_rethrow(bl_fail_no_memory());
    uint64_t version = seek_mesh(s, s->reader.options.shape_index), flags = take_integer(s, 4);
    if (version == 5) take_records(s, flags);
    else take_arrays(s, flags, version == 4);
    /* Reaching the stream's end checks its checksum. */
    if (inflate_some(s, &flags, 1)) bl_mesh_throw(&s->reader, "the mesh is longer than its header says");
    bl_mesh_flip_uvs(&s->reader);
}

bl_status bl_mesh_read_serialized(bl_mesh_data *out, const char *path, const bl_mesh_options *options) {
    stream s = {.file = -1, .zlib = {.zalloc = zlib_allocate, .zfree = zlib_release}};
    bl_status status = bl_mesh_read(out, read_serialized, &s.reader, path, options);
    inflateEnd(&s.zlib);
    if (s.file >= 0) close(s.file);
    return status;
}
