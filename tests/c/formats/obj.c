#include "files.h"

#define RECTANGLE "v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\n"

static bl_mesh_data read_obj(const char *text, bl_mesh_options options) {
    bl_mesh_data mesh;
    CHECK_OK(bl_mesh_read_obj(&mesh, test_write("a.obj", text), &options));
    return mesh;
}

static bl_status try_obj(const char *path) {
    bl_mesh_data mesh;
    bl_status status = bl_mesh_read_obj(&mesh, path, NULL);
    CHECK(!mesh.positions == (status != BL_OK));
    bl_mesh_data_clear(&mesh);
    return status;
}

TEST(obj_has_a_vertex_for_each_distinct_corner_in_order_of_use) {
    const char *text = RECTANGLE "vt 0 0.25\nvt 1\nvn 0 0 2\nf 3/1/1 1/1/1 2/2/1\nf 1/1/1 3/2/1 4\n";
    bl_mesh_data mesh = read_obj(text, (bl_mesh_options){.flip_tex_coords = true});
    CHECK(mesh.vertex_count == 5 && mesh.face_count == 2 && !mesh.points);
    CHECK_INDICES(mesh.faces, 0, 1, 2, 1, 3, 4);
    CHECK_FLOATS(mesh.positions, 2, 3, 0, 0, 0, 0, 2, 0, 0, 2, 3, 0, 0, 3, 0);
    CHECK_FLOATS(mesh.uvs, 0, 0.75, 0, 0.75, 1, 1, 1, 1, 0, 0);
    CHECK_FLOATS(mesh.normals + 9, 0, 0, 2, 0, 0, 0);
    bl_mesh_data_clear(&mesh);
    mesh = read_obj(text, (bl_mesh_options){.face_normals = true});
    CHECK(!mesh.normals && mesh.uvs[1] == 0.25F);
    bl_mesh_data_clear(&mesh);
}

TEST(obj_as_people_write_it_reads_like_its_clean_twin) {
    static const struct {
        const char *text, *warning;
    } cases[] = {
        {"\xef\xbb\xbfv 0 0 0\r\nv\t2. 0 0\rv +2 3e0 0\r\n  v 0 3 .0\r\nf 1 2 3 4", NULL},
        {RECTANGLE "f -4 -3 -2 -1\nv 9 9 9\n", NULL},
        {RECTANGLE "f 1 2 \\\n3 4 # the lid\n", NULL},
        {"mtllib lost.mtl\no a\n" RECTANGLE "g\nusemtl b\ns off\nf 1// 2// 3// 4//\n", NULL},
        {RECTANGLE "l 1 3\nf 1 2\nf 1 2 3 4\n", "such as lines (2 in all)"},
        {RECTANGLE "v 0 0 0 1 0.5 0\nf 1 2 3 4\n", NULL},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        take_warnings();
        bl_mesh_data mesh = read_obj(cases[i].text, (bl_mesh_options){0});
        const char *warnings = take_warnings();
        CHECK(cases[i].warning ? strstr(warnings, cases[i].warning) != NULL : !warnings[0]);
        CHECK(mesh.vertex_count == 4 && mesh.face_count == 2 && !mesh.uvs && !mesh.normals);
        CHECK_INDICES(mesh.faces, 0, 1, 2, 0, 2, 3);
        CHECK_FLOATS(mesh.positions, 0, 0, 0, 2, 0, 0, 2, 3, 0, 0, 3, 0);
        bl_mesh_data_clear(&mesh);
    }
}

/* A triangle that overlapped another, or lay outside, would add to the unsigned area. */
TEST(concave_polygons_are_covered_exactly) {
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        int count = 4 + (int)(round % 25);
        double radii[32], step = (round % 2 ? -2 : 2) * M_PI / count, wanted = 0, area = 0;
        bl_text text = {0};
        for (int i = 0; i < count; i++) {
            radii[i] = test_uniform(&seed, 0.1, 1);
            bl_text_printf(&text, "v %.9f 5 %.9f\n", radii[i] * cos(i * step), radii[i] * sin(i * step));
        }
        for (int i = 0; i < count; i++) {
            bl_text_printf(&text, "%s %d", i ? "" : "f", i + 1);
            wanted += radii[i] * radii[(i + 1) % count] * fabs(sin(step));
        }
        bl_mesh_data mesh = read_obj(text.data, (bl_mesh_options){0});
        for (const uint32_t *f = mesh.faces; f < mesh.faces + 3 * mesh.face_count; f += 3) {
            const float *a = mesh.positions + 3 * f[0], *b = mesh.positions + 3 * f[1],
                        *c = mesh.positions + 3 * f[2];
            area += fabsf((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0]));
        }
        if (fabs(area - wanted) > 1e-4) FAIL("round %d covers %g, not %g", (int)round, area, wanted);
        bl_mesh_data_clear(&mesh);
        bl_text_clear(&text);
    }
}

TEST(bad_obj_names_line_and_cause) {
    static const char *const cases[][2] = {
        {RECTANGLE "f 1 2 5\n", "bad.obj:5: a face uses vertex 5 of 4"},
        {RECTANGLE "f 1 2 \\\n-5\n", "bad.obj:6: a face uses vertex -5 of 4"},
        {RECTANGLE "f 1/1 2/1 3/1\n", "bad.obj:5: a face uses texture coordinate 1 of 0"},
        {RECTANGLE "f 0 1 2\n", "bad.obj:5: \"0\" is not a corner"},
        {"\nv 1 nan 0\n", "bad.obj:2: \"nan\" is not a finite number"},
        {"v 1,5 0 0\n", "bad.obj:1: \"1,5\" is not"},
        {"v 1e39 0 0\n", "bad.obj:1: \"1e39\" is not"},
        {"v 1 0\n", "bad.obj:1: a vertex needs 3 numbers"},
        {"<!DOCTYPE html>\n", "bad.obj: there are no faces"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++)
        CHECK_FAILS(try_obj(test_write("bad.obj", cases[i][0])), BL_INVALID, cases[i][1]);
    CHECK_FAILS(try_obj(WRITE_LITERAL("bad.obj", "v\0")), BL_INVALID, "byte 1 is zero");
    CHECK_FAILS(try_obj(test_path("absent.obj")), BL_IO, "absent.obj");
}

/* Nothing marks the end of an OBJ file, so one cut after a face's third corner is whole. */
TEST(obj_survives_damage) {
    check_robust(try_obj, test_write("a.obj", RECTANGLE "v 1 0.5 0\nvt 0 0\nvn 0 0 1\nf 2/1/1 3//1 4 1 5"),
                 4);
}
