#include "files.h"

#define XYZ "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define FACE "element face 1\nproperty list uchar int vertex_indices\n"
#define HEADER "ply\nformat ascii 1.0\n" XYZ FACE "end_header\n"
#define ROWS "0 0 0\n2 0 0\n2 3 0\n0 3 0\n"

static bl_status try_ply(const char *path) {
    bl_mesh_data mesh;
    bl_status status = bl_mesh_read_ply(&mesh, path, NULL);
    CHECK(!mesh.positions == (status != BL_OK));
    bl_mesh_data_clear(&mesh);
    return status;
}

static void check_rectangle(const char *path) {
    bl_mesh_data mesh;
    CHECK_OK(bl_mesh_read_ply(&mesh, path, NULL));
    CHECK(mesh.vertex_count == 4 && mesh.face_count == 2 && !mesh.normals && !mesh.uvs);
    CHECK_FLOATS(mesh.positions, 0, 0, 0, 2, 0, 0, 2, 3, 0, 0, 3, 0);
    CHECK_INDICES(mesh.faces, 0, 1, 2, 0, 2, 3);
    bl_mesh_data_clear(&mesh);
}

static void put_ordered(bl_text *file, const void *value, size_t size, bool big) {
    for (size_t i = 0; i < size; i++) bl_text_append(file, (const char *)value + (big ? size - 1 - i : i), 1);
}

static const char *write_binary(bool big) {
    bl_text file = {0};
    bl_text_printf(&file,
                   "ply\nformat binary_%s_endian 1.0\nelement vertex 4\nproperty double x\nproperty short y\n"
                   "property float32 z\n" FACE "end_header\n",
                   big ? "big" : "little");
    for (int i = 0; i < 4; i++) {
        put_ordered(&file, &(double){i == 1 || i == 2 ? 2 : 0}, 8, big);
        put_ordered(&file, &(int16_t){i < 2 ? 0 : 3}, 2, big);
        put_ordered(&file, &(float){0}, 4, big);
    }
    PUT(&file, uint8_t, 4);
    for (int32_t i = 0; i < 4; i++) put_ordered(&file, &i, 4, big);
    return write_and_clear("binary.ply", &file);
}

TEST(ply_of_every_layout_is_the_same_rectangle) {
    check_rectangle(test_write("a.ply", HEADER ROWS "4 0 1 2 3\n"));
    check_rectangle(write_binary(false));
    check_rectangle(write_binary(true));
    take_warnings();
    check_rectangle(test_write(
        "a.ply", "ply\r\nformat ascii 1.0\r\ncomment faces first\r\nelement face 1\r\n"
                 "property list uint8 uint vertex_index\r\nelement edge 1\r\nproperty int a\r\n" XYZ
                 "end_header\r\n4 0 1 2 3\r\n7\r\n" ROWS));
    CHECK(strstr(take_warnings(), "such as edges (1 in all)"));
}

static const char coloured[] =
    "ply\nformat ascii 1.0\n" XYZ "property float nx\nproperty float ny\nproperty float nz\n"
    "property float s\nproperty float t\nproperty uchar red\nproperty uchar green\nproperty ushort blue\n"
    "property uchar alpha\n" FACE "property float flow_x\nproperty float flow_y\nend_header\n"
    "0 0 0 0 0 1 0.5 0.25 255 128 32768 51\n2 0 0 0 0 1 0 0 0 0 0 0\n"
    "2 3 0 0 0 1 0 0 0 0 0 0\n0 3 0 0 0 1 0 0 0 0 0 0\n4 0 1 2 3 7 8";

TEST(ply_properties_become_named_attributes) {
    bl_mesh_data mesh;
    CHECK_OK(
        bl_mesh_read_ply(&mesh, test_write("a.ply", coloured), &(bl_mesh_options){.flip_tex_coords = true}));
    CHECK_FLOATS(mesh.normals, 0, 0, 1);
    CHECK_FLOATS(mesh.uvs, 0.5, 0.75);
    CHECK(mesh.attribute_count == 2);
    const bl_mesh_attribute *colour = &mesh.attributes[0], *flow = &mesh.attributes[1];
    CHECK(!strcmp(colour->name, "vertex_color") && colour->channels == 4 && !colour->per_face);
    CHECK_FLOATS(colour->values, 1, srgb_decoded(128 / 255.0), srgb_decoded(32768 / 65535.0), 0.2);
    CHECK(!strcmp(flow->name, "face_flow") && flow->channels == 2 && flow->per_face);
    CHECK_FLOATS(flow->values, 7, 8, 7, 8);
    bl_mesh_data_clear(&mesh);
}

TEST(bad_ply_names_place_and_cause) {
    static const char *const cases[][2] = {
        {"", "bad.ply: it does not start with \"ply\""},
        {HEADER ROWS "3 0 1 40000000\n", "bad.ply:14: face 0 uses vertex 40000000 of 4"},
        {HEADER ROWS "200 0 1 2\n", "bad.ply:14: the file ends too soon for a list of 200"},
        {HEADER ROWS "3 0 1 2\n3 0 2 3\n", "bad.ply:15: 8 bytes follow"},
        {HEADER "0 0 0\n2 x 0\n2 3 0\n0 3 0\n3 0 1 2", "bad.ply:11: \"x\" is not a number"},
        {HEADER "0 0 0\n2 nan 0\n2 3 0\n0 3 0\n3 0 1 2", "the position of vertex 1 is not finite"},
        {"ply\nformat ascii 1.0\nelement vertex 4\nproperty flaot x\n",
         "bad.ply:4: unknown type \"flaot\"; did you mean \"float\""},
        {"ply\nformat ascii 1.0\n" XYZ "end_header\n" ROWS, "no element \"face\""},
        {"ply\nformat binary_little_endian 1.0\nelement vertex 1000000000\nproperty float x\nend_header\n",
         "promises 1000000000"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++)
        CHECK_FAILS(try_in_little_memory(try_ply, test_write("bad.ply", cases[i][0])), BL_INVALID,
                    cases[i][1]);
}

TEST(ply_survives_damage) {
    check_robust(try_ply, write_binary(true), 0);
    check_robust(try_ply, test_write("a.ply", coloured), 0);
}
