/* Wavefront OBJ. */
#include "formats/mesh_weld.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/number.h"

#include <math.h>
#include <string.h>

/* Rows are numbered from 1, as in the file. Row 0 is zero, and stands for "none". */
typedef struct pool {
    const char *what;
    size_t width;
    float *values;
    size_t count, capacity;
    bool used;
} pool;

typedef struct obj {
    bl_mesh_reader reader;
    bl_text file;
    const char *at;
    pool positions, uvs, normals;
    bl_corner *corners;
    size_t corner_count, corner_capacity;
    BL_LIST(bl_corner) polygon;
    BL_LIST(uint32_t) indices;
    uint32_t *order;
    size_t order_capacity, skipped;
    bool coloured;
} obj;

/* A lone carriage return ends a line too. */
static size_t newline_length(const char *at) { return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n'; }

static bool ends_word(char c) { return (uint8_t)c <= ' ' || c == '#' || c == '\\'; }

/* Moves to the statement's next word, if it has one. */
static bool next_word(obj *o) {
    for (;; o->reader.place.line++) {
        while (*o->at == ' ' || *o->at == '\t') o->at++;
        if (*o->at != '\\') return *o->at && *o->at != '#' && *o->at != '\n' && *o->at != '\r';
        const char *after = o->at + 1 + strspn(o->at + 1, " \t");
        if (!newline_length(after)) return true;
        o->at = after + newline_length(after);
    }
}

static void next_line(obj *o) {
    if (*o->at != '\n') o->at += strcspn(o->at, "\r\n");
    o->at += newline_length(o->at);
    o->reader.place.line++;
}

static float read_number(obj *o, const pool *p) {
    if (!next_word(o)) bl_mesh_throw(&o->reader, "a %s needs %zu numbers", p->what, p->width);
    double value = 0;
    const char *end = bl_scan_double(&value, o->at);
    if (!end || !ends_word(*end) || !isfinite((float)value))
        bl_mesh_throw(&o->reader, "\"%.*s\" is not a finite number", bl_word_length(o->at), o->at);
    o->at = end;
    return (float)value;
}

static float *add_row(obj *o, pool *p) {
    if (p->count++ == BL_MAX_MESH_SIZE) bl_throw_at(BL_UNSUPPORTED, o->reader.place, "the mesh is too large");
    bl_must(BL_RESERVE(p->values, p->capacity, (p->count + 1) * p->width));
    return p->values + p->count * p->width;
}

static void read_vector(obj *o, pool *p) {
    float *row = add_row(o, p);
    for (int i = 0; i < 3; i++) row[i] = read_number(o, p);
}

static void read_position(obj *o) {
    read_vector(o, &o->positions);
    o->coloured |= next_word(o);
}

static void read_uv(obj *o) {
    float *row = add_row(o, &o->uvs);
    row[0] = read_number(o, &o->uvs);
    if (next_word(o)) row[1] = read_number(o, &o->uvs);
    if (o->reader.options.flip_tex_coords) row[1] = 1 - row[1];
}

/* 0 if the slot is empty. Negative indices count back from the latest row. */
static uint32_t read_index(obj *o, pool *p) {
    int64_t index = 0, count = (int64_t)p->count;
    const char *end = bl_scan_integer(&index, o->at);
    if (!end) return 0;
    if (index > count || index < -count)
        bl_mesh_throw(&o->reader, "a face uses %s %lld of %zu", p->what, (long long)index, p->count);
    o->at = end;
    p->used |= index != 0;
    return (uint32_t)(index < 0 ? count + 1 + index : index);
}

/* corner = position ["/" [uv] ["/" [normal]]] */
static bl_corner read_corner(obj *o) {
    const char *word = o->at;
    bl_corner c = {.position = read_index(o, &o->positions)};
    if (*o->at == '/') o->at++, c.uv = read_index(o, &o->uvs);
    if (*o->at == '/') o->at++, c.normal = read_index(o, &o->normals);
    if (!c.position || !ends_word(*o->at))
        bl_mesh_throw(&o->reader, "\"%.*s\" is not a corner of a face, such as 1/2/3", bl_word_length(word),
                      word);
    return c;
}

static void read_face(obj *o) {
    bl_mesh_reader *r = &o->reader;
    o->polygon.count = o->indices.count = 0;
    while (next_word(o)) {
        bl_corner c = read_corner(o);
        BL_APPEND(&r->scratch, o->polygon, c);
        BL_APPEND(&r->scratch, o->indices, c.position);
    }
    if (o->polygon.count < 3) {
        o->skipped++;
        return;
    }
    size_t added = (size_t)3 * (o->polygon.count - 2);
    if ((o->corner_count + added) / 3 > BL_MAX_MESH_SIZE)
        bl_throw_at(BL_UNSUPPORTED, r->place, "the mesh is too large");
    bl_must(BL_RESERVE(o->order, o->order_capacity, added));
    bl_must(BL_RESERVE(o->corners, o->corner_capacity, o->corner_count + added));
    bl_triangulate(o->order, r, o->positions.values, o->indices.items, o->polygon.count);
    for (size_t i = 0; i < added; i++) o->corners[o->corner_count++] = o->polygon.items[o->order[i]];
}

static inline bool take(obj *o, const char *keyword) {
    size_t length = 0;
    while (keyword[length] && o->at[length] == keyword[length]) length++;
    if (keyword[length] || !ends_word(o->at[length])) return false;
    o->at += length;
    return true;
}

/* Groups, smoothing and materials are the scene's business. */
static void read_statement(obj *o) {
    if (take(o, "v")) read_position(o);
    else if (take(o, "f")) read_face(o);
    else if (take(o, "vt")) read_uv(o);
    else if (take(o, "vn")) read_vector(o, &o->normals);
    else if (!take(o, "g") && !take(o, "o") && !take(o, "s") && !take(o, "usemtl") && !take(o, "mtllib"))
        o->skipped++;
}

static void read_obj(void *argument) {
    obj *o = argument;
    bl_mesh_reader *r = &o->reader;
    bl_must(bl_file_read(&o->file, r->place.file));
    o->at = o->file.data;
    if (strlen(o->at) < o->file.size)
        bl_mesh_throw(r, "byte %zu is zero, so this is not OBJ text", strlen(o->at));
    if (!strncmp(o->at, "\xef\xbb\xbf", 3)) o->at += 3;
    for (r->place.line = 1; *o->at; next_line(o))
        if (next_word(o)) read_statement(o);
    if (o->skipped && o->corner_count)
        bl_log(BL_LOG_WARNING, "%s: skipped statements that are not polygons, such as lines (%zu in all)",
               r->place.file, o->skipped);
    if (o->coloured)
        bl_log(BL_LOG_WARNING, "%s: skipped the colours or weights of its vertices", r->place.file);
    bl_mesh_weld(r, &(bl_corner_mesh){
                        .positions = o->positions.values,
                        .uvs = o->uvs.used ? o->uvs.values : NULL,
                        .normals = o->normals.used && !r->options.face_normals ? o->normals.values : NULL,
                        .position_count = (uint32_t)o->positions.count + 1,
                        .corner_count = (uint32_t)o->corner_count,
                        .corners = o->corners,
                    });
}

bl_status bl_mesh_read_obj(bl_mesh_data *out, const char *path, const bl_mesh_options *options) {
    obj o = {.positions = {.what = "vertex", .width = 3},
             .uvs = {.what = "texture coordinate", .width = 2},
             .normals = {.what = "normal", .width = 3}};
    bl_status status = bl_mesh_read(out, read_obj, &o.reader, path, options);
    void *arrays[] = {o.file.data, o.positions.values, o.uvs.values, o.normals.values, o.corners, o.order};
    for (size_t i = 0; i < BL_COUNT(arrays); i++) bl_free(arrays[i]);
    return status;
}
