/* STL, as text or binary. It lists each triangle's corners anew, and those that coincide are joined. */
#include "formats/mesh_weld.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/encoding.h"
#include "formats/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { TITLE = 80, HEADER = TITLE + 4, NORMAL = 12, ROW = 50 };

typedef struct stl {
    bl_mesh_reader reader;
    bl_text file;
    const char *at;
    bl_corner *corners; /* the bits of x, y and z */
    size_t count, capacity;
} stl;

static void add_corner(stl *s, const float p[3]) {
    if (s->count / 3 == BL_MAX_MESH_SIZE)
        bl_throw_at(BL_UNSUPPORTED, s->reader.place, "the mesh is too large");
    bl_must(BL_RESERVE(s->corners, s->capacity, s->count + 1));
    s->corners[s->count++] =
        (bl_corner){bl_word_of_float(p[0]), bl_word_of_float(p[1]), bl_word_of_float(p[2])};
}

static void read_binary(stl *s) {
    uint32_t count = 0;
    if (s->file.size < HEADER) bl_mesh_throw(&s->reader, "it is not STL text, and too short for binary STL");
    memcpy(&count, s->file.data + TITLE, sizeof count);
    size_t end = HEADER + (size_t)ROW * count;
    if (end > s->file.size)
        bl_mesh_throw(&s->reader, "the header promises %u triangles, but the file ends at byte %zu", count,
                      s->file.size);
    if (s->file.size - end >= ROW)
        bl_log(BL_LOG_WARNING, "%s: skipped the %zu bytes after its last triangle", s->reader.place.file,
               s->file.size - end);
    bl_must(BL_RESERVE(s->corners, s->capacity, (size_t)3 * count));
    for (size_t at = HEADER; at < end; at += ROW) {
        float corners[3][3];
        memcpy(corners, s->file.data + at + NORMAL, sizeof corners);
        for (int i = 0; i < 3; i++) add_corner(s, corners[i]);
    }
}

static void skip_blanks(stl *s) {
    for (; isspace((uint8_t)*s->at); s->at++) s->reader.place.line += *s->at == '\n';
}

static bool take(stl *s, const char *word) {
    skip_blanks(s);
    bool found = !strncasecmp(s->at, word, strlen(word));
    if (found) s->at += strlen(word);
    return found;
}

static void expect(stl *s, const char *word) {
    if (take(s, word)) return;
    if (!*s->at) bl_mesh_throw(&s->reader, "the file ends where \"%s\" should follow", word);
    bl_mesh_throw(&s->reader, "there is \"%.*s\" where \"%s\" should be", bl_word_length(s->at), s->at, word);
}

static void read_vertex(stl *s) {
    float p[3];
    expect(s, "vertex");
    for (int i = 0; i < 3; i++) {
        skip_blanks(s);
        double value = 0;
        const char *end = bl_scan_double(&value, s->at);
        p[i] = (float)value;
        if (!end || (uint8_t)*end > ' ' || !isfinite(p[i]))
            bl_mesh_throw(&s->reader, "\"%.*s\" is not a finite number", bl_word_length(s->at), s->at);
        s->at = end;
    }
    add_corner(s, p);
}

/* The normal follows from the corners, and programs write all manner of things for that of a flat one. */
static void read_facet(stl *s) {
    expect(s, "facet");
    for (int words = 0; words < 4 && !take(s, "outer"); words++) s->at += strcspn(s->at, " \t\r\n");
    take(s, "outer");
    expect(s, "loop");
    for (int i = 0; i < 3; i++) read_vertex(s);
    expect(s, "endloop");
    expect(s, "endfacet");
}

static void read_text(stl *s) {
    do {
        expect(s, "solid");
        s->at += strcspn(s->at, "\r\n");
        while (!take(s, "endsolid")) read_facet(s);
        s->at += strcspn(s->at, "\r\n");
        skip_blanks(s);
    } while (*s->at);
}

/* A binary file's title may start with "solid" too, but it is sure to hold a zero somewhere. */
static bool is_text(stl *s) {
    s->at = s->file.data + (strncmp(s->file.data, "\xef\xbb\xbf", 3) ? 0 : 3);
    s->reader.place.line = 1;
    skip_blanks(s);
    if (!strncasecmp(s->at, "solid", 5) && strlen(s->file.data) == s->file.size) return true;
    s->reader.place.line = 0;
    return false;
}

static bool is_wide_text(const bl_text *file) {
    static const char start[] = "\xff\xfes\0o\0l\0i\0d";
    return file->size >= sizeof start && !memcmp(file->data, start, sizeof start);
}

static void read_stl(void *argument) {
    stl *s = argument;
    bl_mesh_data *mesh = &s->reader.mesh;
    bl_must(bl_file_read(&s->file, s->reader.place.file));
    if (is_wide_text(&s->file)) bl_must(bl_text_from_utf16(&s->file, s->reader.place.file));
    (is_text(s) ? read_text : read_binary)(s);
    bl_text_clear(&s->file);
    const bl_corner *vertices = bl_mesh_number(&s->reader, s->corners, (uint32_t)s->count, 0);
    mesh->positions = bl_mesh_array(mesh->vertex_count, 3);
    if (mesh->vertex_count) memcpy(mesh->positions, vertices, mesh->vertex_count * sizeof *vertices);
    mesh->face_normals = true;
}

bl_status bl_mesh_read_stl(bl_mesh_data *out, const char *path, const bl_mesh_options *options) {
    stl s = {0};
    bl_status status = bl_mesh_read(out, read_stl, &s.reader, path, options);
    bl_text_clear(&s.file);
    bl_free(s.corners);
    return status;
}
