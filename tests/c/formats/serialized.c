#include "files.h"

#include <zlib.h>

#define TRIANGLE(x) x, 0, 0, 1, 0, 0, 0, 1, 0

static void put_mesh(bl_text *file, uint16_t version, bl_text *body) {
    static uint8_t packed[1 << 14];
    uLongf size = sizeof packed;
    CHECK(compress(packed, &size, (const uint8_t *)body->data, body->size) == Z_OK);
    PUT(file, uint16_t, 0x041c, version);
    bl_text_append(file, packed, size);
    bl_text_clear(body);
}

static const char *write_one(uint16_t version, bl_text *body) {
    bl_text file = {0};
    put_mesh(&file, version, body);
    return write_and_clear("one.serialized", &file);
}

/* Triangles with normals, uvs and colours: the first in floats, and the second in doubles. */
static const char *write_two(uint16_t version) {
    bl_text file = {0}, body = {0};
    size_t second = 0;
    for (int i = 0; i < 2; i++) {
        PUT(&body, uint32_t, 1 | 2 | 8 | (i ? 0x2000 : 0x1000));
        if (version == 4) bl_text_append(&body, "name", 5);
        PUT(&body, uint64_t, 3, 1);
        if (i) PUT(&body, double, TRIANGLE(-1), TRIANGLE(-2), 0.5, 0.25, 0, 0, 0, 0, TRIANGLE(-3));
        else PUT(&body, float, TRIANGLE(1), TRIANGLE(2), 0.5, 0.25, 0, 0, 0, 0, TRIANGLE(3));
        PUT(&body, uint32_t, 2, 0, 1);
        second = file.size;
        put_mesh(&file, version, &body);
    }
    if (version == 4) PUT(&file, uint64_t, 0, second);
    else PUT(&file, uint32_t, 0, second);
    PUT(&file, uint32_t, 2);
    return write_and_clear("two.serialized", &file);
}

static bl_status try_index(const char *path, uint32_t index) {
    bl_mesh_data mesh;
    bl_status status = bl_mesh_read_serialized(&mesh, path, &(bl_mesh_options){.shape_index = index});
    CHECK(!mesh.positions == (status != BL_OK));
    bl_mesh_data_clear(&mesh);
    return status;
}

static bl_status try_first(const char *path) { return try_index(path, 0); }
static bl_status try_second(const char *path) { return try_index(path, 1); }

TEST(serialized_meshes_are_found_by_index) {
    for (uint16_t version = 3; version <= 4; version++)
        for (uint32_t index = 0; index < 2; index++) {
            bl_mesh_data mesh;
            CHECK_OK(
                bl_mesh_read_serialized(&mesh, write_two(version), &(bl_mesh_options){.shape_index = index}));
            float sign = index ? -1 : 1;
            CHECK(mesh.vertex_count == 3 && mesh.face_count == 1 && mesh.attribute_count == 1);
            CHECK_FLOATS(mesh.positions, TRIANGLE(sign));
            CHECK_FLOATS(mesh.normals, TRIANGLE(2 * sign));
            CHECK_FLOATS(mesh.uvs, 0.5, 0.25);
            CHECK_FLOATS(mesh.attributes[0].values, TRIANGLE(3 * sign));
            CHECK_INDICES(mesh.faces, 2, 0, 1);
            bl_mesh_data_clear(&mesh);
        }
}

/* Each frame is a quarter turn about x, whose quaternion projects to tan(π/8), and takes z to -y. */
static const char *write_records(void) {
    bl_text body = {0};
    PUT(&body, uint32_t, 1 | 2 | 4 | 0x10, 1);
    PUT(&body, char, 'm');
    PUT(&body, uint64_t, 3, 1, 2, 0);
    for (int i = 0; i < 3; i++) PUT(&body, float, i, i *i, 0, tan(M_PI / 8), 0, 0, 0.5, i);
    PUT(&body, uint32_t, 2, 0, 1, 0, /* points */ 0, 1, 1, /* attributes */ 1, 6);
    bl_text_append(&body, "face_w", 7);
    PUT(&body, uint32_t, 1);
    PUT(&body, float, 9);
    return write_one(5, &body);
}

TEST(serialized_version_5_has_records) {
    bl_mesh_data mesh;
    CHECK_OK(bl_mesh_read_serialized(&mesh, write_records(), NULL));
    CHECK(mesh.face_normals && mesh.point_count == 2 && mesh.attribute_count == 1);
    CHECK_FLOATS(mesh.positions, 0, 0, 0, 1, 1, 0, 2, 4, 0);
    CHECK_FLOATS(mesh.normals, 0, -1, 0);
    CHECK_FLOATS(mesh.uvs, 0.5, 0, 0.5, 1, 0.5, 2);
    CHECK_INDICES(mesh.faces, 2, 0, 1);
    CHECK_INDICES(mesh.points, 0, 1, 1);
    CHECK(!strcmp(mesh.attributes[0].name, "face_w") && mesh.attributes[0].values[0] == 9);
    bl_mesh_data_clear(&mesh);
}

/* Its header gives `vertices` and one face, and is followed by `words` of `value`. */
static const char *write_claim(uint64_t vertices, size_t words, uint32_t value) {
    bl_text body = {0};
    PUT(&body, uint32_t, 0x1000);
    PUT(&body, uint64_t, vertices, 1);
    for (size_t i = 0; i < words; i++) PUT(&body, uint32_t, value);
    return write_one(3, &body);
}

TEST(a_serialized_mesh_may_shrink_a_thousandfold) {
    bl_mesh_data mesh;
    CHECK_OK(bl_mesh_read_serialized(&mesh, write_claim(50000, 150003, 7), NULL));
    CHECK(mesh.vertex_count == 50000);
    CHECK_INDICES(mesh.faces, 7, 7, 7);
    bl_mesh_data_clear(&mesh);
}

TEST(bad_serialized_names_the_cause) {
    CHECK_FAILS(try_index(write_two(4), 2), BL_INVALID,
                "two.serialized: shape_index is 2, but there are only 2");
    CHECK_FAILS(try_in_little_memory(try_first, write_claim(1000000000, 12, 0)), BL_INVALID,
                "promises 1000000000 vertices");
    CHECK_FAILS(try_first(write_claim(3, 11, 0)), BL_INVALID, "at byte 0 stops short");
    CHECK_FAILS(try_first(write_claim(3, 13, 0)), BL_INVALID, "at byte 0 is longer");
    CHECK_FAILS(try_first(write_claim(3, 12, 3)), BL_INVALID, "face 0 uses vertex 3 of 3");
    CHECK_FAILS(try_first(WRITE_LITERAL("a", "\x1c\4\4\0....")), BL_INVALID,
                "bytes 0 to 8 is cut off or corrupt");
    CHECK_FAILS(try_first(WRITE_LITERAL("a", "\x1c\4\7\0")), BL_UNSUPPORTED, "version 7");
    CHECK_FAILS(try_first(test_write("a", "solid")), BL_INVALID, "byte 0 does not start");
}

TEST(serialized_survives_damage) {
    check_robust(try_second, write_two(4), 0);
    check_robust(try_first, write_records(), 0);
}
