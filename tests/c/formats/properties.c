/* Seeded properties of the parsers: whatever is spelled, in whichever way, is what is read. */
#include "files.h"
#include "formats/curves.h"
#include "formats/xml.h"
#include "ir/effort.h"

#include <backlight/volume.h>

#include <inttypes.h>
#include <stdio.h>

#define PICK(seed, ...) \
    ((const char *[]){__VA_ARGS__})[test_random(seed) % BL_COUNT(((const char *[]){__VA_ARGS__}))]

/* --- Meshes --- */

enum { MOST = 24 };

typedef struct soup {
    uint32_t vertex_count, face_count, faces[MOST][3];
    float points[MOST][3];
    const char *line_end;
    uint64_t seed;
} soup;

static soup random_soup(uint64_t seed) {
    soup s = {.vertex_count = 3 + test_random(&seed) % (MOST - 2),
              .face_count = 1 + test_random(&seed) % MOST};
    for (uint32_t i = 0; i < s.vertex_count; i++)
        for (int k = 0; k < 3; k++)
            s.points[i][k] = (float)(test_uniform(&seed, -1, 1) * pow(10, test_uniform(&seed, -12, 12)));
    for (uint32_t i = 0; i < s.face_count; i++)
        for (uint32_t k = 0, first = test_random(&seed) % MOST; k < 3; k++)
            s.faces[i][k] = (first + k) % s.vertex_count;
    s.line_end = PICK(&seed, "\n", "\r\n");
    s.seed = seed;
    return s;
}

static void put_gap(bl_text *file, soup *s) {
    bl_text_printf(file, "%s", PICK(&s->seed, " ", "  ", "\t", " \t "));
}
static void put_end(bl_text *file, soup *s) {
    bl_text_printf(file, "%s%s", PICK(&s->seed, "", " "), s->line_end);
}

static void put_point(bl_text *file, soup *s, uint32_t vertex) {
    for (int k = 0; k < 3; k++) {
        put_gap(file, s);
        bl_text_printf(file, PICK(&s->seed, "%.9g", "%+.8E", "%.17g", "%.40f"), s->points[vertex][k]);
    }
    put_end(file, s);
}

static void spell_obj(bl_text *file, soup *s) {
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        bl_text_printf(file, "%s%s", PICK(&s->seed, "", "# f 1 2 3", "g part", "s off"), s->line_end);
        bl_text_printf(file, "v");
        put_point(file, s, i);
    }
    for (uint32_t i = 0; i < s->face_count; i++) {
        bl_text_printf(file, "f");
        for (int k = 0; k < 3; k++) {
            put_gap(file, s);
            int index = (int)s->faces[i][k];
            bl_text_printf(file, "%d", test_random(&s->seed) % 2 ? index + 1 : index - (int)s->vertex_count);
        }
        put_end(file, s);
    }
}

static void spell_stl(bl_text *file, soup *s) {
    const char *end = s->line_end;
    bl_text_printf(file, "solid%s%s", PICK(&s->seed, "", " a part"), end);
    for (uint32_t i = 0; i < s->face_count; i++) {
        bl_text_printf(file, "facet normal 0 0 0%s outer loop%s", end, end);
        for (int k = 0; k < 3; k++) {
            bl_text_printf(file, "vertex");
            put_point(file, s, s->faces[i][k]);
        }
        bl_text_printf(file, " endloop%sendfacet%s", end, end);
    }
    bl_text_printf(file, "endsolid%s", PICK(&s->seed, "", end));
}

static void put_ply_header(bl_text *file, soup *s, const char *format, const char *real, const char *index) {
    const char *end = s->line_end;
    bl_text_printf(file, "ply%sformat %s 1.0%scomment element face 9%s", end, format, end, end);
    bl_text_printf(file, "element vertex %u%s", s->vertex_count, end);
    for (int k = 0; k < 3; k++) bl_text_printf(file, "property %s %c%s", real, 'x' + k, end);
    bl_text_printf(file, "element face %u%sproperty list uchar %s %s%send_header%s", s->face_count, end,
                   index, PICK(&s->seed, "vertex_indices", "vertex_index"), end, end);
}

static void spell_text_ply(bl_text *file, soup *s) {
    put_ply_header(file, s, "ascii", PICK(&s->seed, "float", "float32", "double"), "int");
    for (uint32_t i = 0; i < s->vertex_count; i++) put_point(file, s, i);
    for (uint32_t i = 0; i < s->face_count; i++) {
        bl_text_printf(file, "3 %u %u %u", s->faces[i][0], s->faces[i][1], s->faces[i][2]);
        put_end(file, s);
    }
}

static void put_ordered(bl_text *file, const void *value, size_t size, bool big) {
    for (size_t i = 0; i < size; i++) bl_text_append(file, (const char *)value + (big ? size - 1 - i : i), 1);
}

static void spell_binary_ply(bl_text *file, soup *s) {
    static const char *const integers[] = {"uchar", "short", "uint"};
    bool big = test_random(&s->seed) % 2, wide = test_random(&s->seed) % 2;
    size_t integer = test_random(&s->seed) % BL_COUNT(integers);
    put_ply_header(file, s, big ? "binary_big_endian" : "binary_little_endian", wide ? "double" : "float",
                   integers[integer]);
    for (uint32_t i = 0; i < s->vertex_count; i++)
        for (int k = 0; k < 3; k++) {
            if (wide) put_ordered(file, &(double){s->points[i][k]}, 8, big);
            else put_ordered(file, &s->points[i][k], 4, big);
        }
    for (uint32_t i = 0; i < s->face_count; i++) {
        PUT(file, uint8_t, 3);
        for (int k = 0; k < 3; k++) put_ordered(file, &s->faces[i][k], (size_t)1 << integer, big);
    }
}

/* Readers may number the vertices as they like. */
static bool has_corners(const bl_mesh_data *mesh, const soup *s) {
    bool same = mesh->face_count == s->face_count;
    for (size_t i = 0; same && i < (size_t)3 * s->face_count; i++)
        for (size_t k = 0; k < 3; k++)
            same &= mesh->positions[(size_t)3 * mesh->faces[i] + k] == s->points[s->faces[i / 3][i % 3]][k];
    return same;
}

TEST(a_random_mesh_in_any_spelling_has_its_corners) {
    static const struct {
        const char *name;
        void (*spell)(bl_text *, soup *);
        bl_status (*read)(bl_mesh_data *, const char *, const bl_mesh_options *);
    } forms[] = {{"a.obj", spell_obj, bl_mesh_read_obj},
                 {"a.stl", spell_stl, bl_mesh_read_stl},
                 {"text.ply", spell_text_ply, bl_mesh_read_ply},
                 {"binary.ply", spell_binary_ply, bl_mesh_read_ply}};
    for (uint64_t seed = 0; seed < test_effort(400); seed++) {
        soup s = random_soup(seed);
        size_t f = seed % BL_COUNT(forms);
        bl_text file = {0};
        forms[f].spell(&file, &s);
        bl_mesh_data mesh;
        if (forms[f].read(&mesh, write_and_clear(forms[f].name, &file), NULL) != BL_OK)
            FAIL("seed %" PRIu64 ": %s", seed, bl_last_error());
        if (!has_corners(&mesh, &s)) FAIL("seed %" PRIu64 ": %s has other corners", seed, forms[f].name);
        bl_mesh_data_clear(&mesh);
    }
}

/* --- XML --- */

static void random_words(bl_text *words, uint64_t seed) {
    bl_text_printf(words, "%s", "");
    for (uint64_t left = test_random(&seed) % 8; left--;)
        bl_text_printf(words, "%s",
                       PICK(&seed, "a", " ", "\t", "\n", "\r", "<", ">", "&", "\"", "'", "\\", "$", "&amp;",
                            "<!--", "-->", "]]>", "<?", "é", "壁", "🙂", "%s"));
}

TEST(random_text_in_xml_stays_that_text) {
    for (uint64_t seed = 0; seed < test_effort(500); seed++) {
        bl_text words = {0};
        random_words(&words, seed);
        bl_document *written = NULL, *read = NULL;
        CHECK_OK(bl_document_new(&written));
        CHECK_OK(bl_node_new(&written->root, written, BL_TAG_BSDF, "diffuse", NULL, (bl_place){0}));
        CHECK_OK(bl_node_add(written, written->root,
                             &(bl_property){"text", .kind = BL_PROPERTY_STRING, .string = words.data}));
        remove(test_path("text.xml"));
        if (bl_xml_write(written, test_path("text.xml")) != BL_OK)
            FAIL("seed %" PRIu64 ": %s", seed, bl_last_error());
        CHECK_OK(bl_xml_read(&read, test_path("text.xml"), NULL));
        CHECK(read->root->properties.count == 1);
        assert_string_equal(read->root->properties.items[0].string, words.data);
        bl_document_free(written), bl_document_free(read), bl_text_clear(&words);
    }
}

/* --- Grids and curves --- */

static bl_status try_grid(const char *path) {
    bl_grid grid;
    BL_TRY(bl_grid_read(&grid, path));
    bl_grid_clear(&grid);
    return BL_OK;
}

TEST(a_grid_survives_damage) {
    bl_grid grid = {{2, 1, 3, 1}, .box = {0, 0, 0, 1, 1, 1}, .voxels = (float[]){1, 2, 3, 4, 5, 6}};
    CHECK_OK(bl_grid_write(&grid, test_path("a.vol")));
    check_robust(try_grid, test_path("a.vol"), 0);
}

static bl_status try_curves(const char *path) {
    bl_curve_data curves;
    bl_status status = bl_curves_read(&curves, path, 4);
    bl_curve_data_clear(&curves);
    return status;
}

TEST(curves_survive_damage) {
    check_robust(try_curves, test_write("a.txt", "0 0 0 0.5\n1e1 0 -1 .25\n2 1 0 1\n3 1 2 1"), 0);
}
