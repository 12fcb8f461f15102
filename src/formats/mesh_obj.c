/* Wavefront OBJ. */
#include "formats/mesh_obj.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/encoding.h"
#include "formats/number.h"
#include "formats/srgb.h"

#include <math.h>
#include <string.h>

typedef bl_obj obj;
typedef bl_obj_pool pool;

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

/* One more number is a weight, which only curves use, and three are a colour.
 */
static void read_position(obj *o) {
    read_vector(o, &o->positions);
    float rest[4];
    int count = 0;
    while (count < 4 && next_word(o)) rest[count++] = read_number(o, &o->colours);
    while ((count >= 3 || o->colours.count) && o->colours.count < o->positions.count) {
        float *row = add_row(o, &o->colours);
        for (int i = 0; i < 3; i++)
            row[i] = count >= 3 && o->colours.count == o->positions.count ? rest[i] : INFINITY;
    }
}

/* They are sRGB, from 0 to 1 or else to 255. A vertex that had none is white. */
static void decode_colours(const pool *p) {
    float largest = 0;
    for (size_t i = 3; i < 3 * (p->count + 1); i++)
        if (isfinite(p->values[i])) largest = fmaxf(largest, p->values[i]);
    for (size_t i = 3; i < 3 * (p->count + 1); i++)
        p->values[i] = isinf(p->values[i]) ? 1 : bl_srgb_to_linear(p->values[i] / (largest > 2 ? 255.0F : 1));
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

static void skip_statement(obj *o) {
    if (!o->skipped++) o->first_skipped_line = o->reader.place.line;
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
        skip_statement(o);
        return;
    }
    size_t added = (size_t)3 * (o->polygon.count - 2);
    if ((o->corner_count + added) / 3 > BL_MAX_MESH_SIZE)
        bl_throw_at(BL_UNSUPPORTED, r->place, "the mesh is too large");
    bl_must(BL_RESERVE(o->order, o->order_capacity, added));
    bl_must(BL_RESERVE(o->corners, o->corner_capacity, o->corner_count + added));
    bl_triangulate(o->order, r, o->positions.values, o->indices.items, o->polygon.count);
    if (!o->runs.count || o->runs.items[o->runs.count - 1].line != o->material.line)
        BL_APPEND(&r->scratch, o->runs,
                  (bl_obj_mark){o->material.name, o->material.line, o->corner_count, 0});
    o->runs.items[o->runs.count - 1].count += added;
    for (size_t i = 0; i < added; i++) o->corners[o->corner_count++] = o->polygon.items[o->order[i]];
}

static inline bool take(obj *o, const char *keyword) {
    size_t length = 0;
    while (keyword[length] && o->at[length] == keyword[length]) length++;
    if (keyword[length] || !ends_word(o->at[length])) return false;
    o->at += length;
    return true;
}

/* A name is the rest of its line, and may hold spaces. */
static bl_obj_mark read_mark(obj *o) {
    const char *name = o->at + strspn(o->at, " \t");
    size_t length = BL_MIN(strcspn(name, "\r\n"), 4096);
    while (length && (uint8_t)name[length - 1] <= ' ') length--;
    return (bl_obj_mark){bl_arena_format(&o->reader.scratch, "%.*s", (int)length, name),
                         .line = o->reader.place.line};
}

/* Groups and smoothing are the scene's business. */
static void read_statement(obj *o) {
    if (take(o, "v")) read_position(o);
    else if (take(o, "f")) read_face(o);
    else if (take(o, "vt")) read_uv(o);
    else if (take(o, "vn")) read_vector(o, &o->normals);
    else if (take(o, "usemtl")) o->material = read_mark(o);
    else if (take(o, "mtllib")) BL_APPEND(&o->reader.scratch, o->libraries, read_mark(o));
    else if (!take(o, "g") && !take(o, "o") && !take(o, "s")) skip_statement(o);
}

void bl_obj_parse(bl_obj *o) {
    bl_mesh_reader *r = &o->reader;
    o->positions = (pool){.what = "vertex", .width = 3},
    o->uvs = (pool){.what = "texture coordinate", .width = 2};
    o->normals = (pool){.what = "normal", .width = 3}, o->colours = (pool){.what = "colour", .width = 3};
    o->material.name = "";
    bl_must(bl_file_read(&o->file, r->place.file));
    bl_must(bl_text_from_utf16(&o->file, r->place.file));
    o->at = o->file.data;
    if (strlen(o->at) < o->file.size)
        bl_mesh_throw(r, "byte %zu is zero, so this is not OBJ text", strlen(o->at));
    for (r->place.line = 1; *o->at; next_line(o)) {
        /* Files that were joined keep their byte order marks, and a lost vertex would shift the rest. */
        if (*o->at == '\xef' && !strncmp(o->at, "\xef\xbb\xbf", 3)) o->at += 3;
        if (next_word(o)) read_statement(o);
    }
    bl_text_clear(&o->file);
    decode_colours(&o->colours);
    if (o->skipped && o->corner_count)
        bl_log(BL_LOG_WARNING, "%s:%u: skipped statements that are not polygons, such as lines (%zu in all)",
               r->place.file, o->first_skipped_line, o->skipped);
}

void bl_obj_weld(bl_mesh_reader *r, const bl_obj *o, const bl_corner *corners, size_t count) {
    bool uvs = false, normals = false;
    for (size_t i = 0; i < count; i++) uvs |= corners[i].uv != 0, normals |= corners[i].normal != 0;
    bl_mesh_weld(r, &(bl_corner_mesh){
                        .positions = o->positions.values,
                        .uvs = uvs ? o->uvs.values : NULL,
                        .normals = normals && !r->options.face_normals ? o->normals.values : NULL,
                        .colours = o->colours.values,
                        .position_count = (uint32_t)o->positions.count + 1,
                        .corner_count = (uint32_t)count,
                        .corners = corners,
                    });
}

void bl_obj_clear(bl_obj *o) {
    void *arrays[] = {o->file.data,      o->positions.values, o->uvs.values, o->normals.values,
                      o->colours.values, o->corners,          o->order};
    for (size_t i = 0; i < BL_COUNT(arrays); i++) bl_free(arrays[i]);
}

static void read_obj(void *argument) {
    obj *o = argument;
    bl_obj_parse(o);
    bl_obj_weld(&o->reader, o, o->corners, o->corner_count);
}

bl_status bl_mesh_read_obj(bl_mesh_data *out, const char *path, const bl_mesh_options *options) {
    obj o = {0};
    bl_status status = bl_mesh_read(out, read_obj, &o.reader, path, options);
    bl_obj_clear(&o);
    return status;
}
