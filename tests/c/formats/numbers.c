/* Decimal numbers against the C library, and matrices against geometry. */
#include "files.h"

#include "formats/matrix.h"
#include "formats/number.h"

#include <stdio.h>
#include <stdlib.h>

TEST(numbers_scan_as_strtod_and_print_exactly) {
    for (uint64_t round = 0, seed = 1; round < 20000; round++) {
        char text[400];
        double value = test_uniform(&seed, -1, 1) * pow(10, test_uniform(&seed, -30, 30)), got = 0;
        snprintf(text, sizeof text, round % 2 ? "%.*e" : "%.*f", (int)(test_random(&seed) % 21), value);
        const char *end = bl_scan_double(&got, text);
        if (!end || *end || got != strtod(text, NULL)) FAIL("%s became %.17g", text, got);
        CHECK(strtod(bl_print_double(value).text, NULL) == value);
        CHECK(strtof(bl_print_float((float)value).text, NULL) == (float)value);
    }
    CHECK(!strcmp(bl_print_float(0.1F).text, "0.1"));
}

TEST(what_is_no_number_is_not_scanned) {
    double real = 0;
    int64_t integer = 0;
    CHECK(!bl_scan_double(&real, "") && !bl_scan_double(&real, "-.") && !bl_scan_double(&real, " 1"));
    CHECK(!strcmp(bl_scan_double(&real, "2e"), "e") && real == 2);
    CHECK(!bl_scan_integer(&integer, "9223372036854775808"));
    CHECK(bl_scan_integer(&integer, "-9223372036854775808") && integer == INT64_MIN);
}

static void check_takes(const bl_matrix *m, const double from[3], const double to[3]) {
    double got[3];
    bl_matrix_point(got, m, from);
    for (int i = 0; i < 3; i++) CHECK(fabs(got[i] - to[i]) < 1e-9);
}

#define V(...) ((double[]){__VA_ARGS__})

TEST(rotations_and_cameras_turn_the_right_way) {
    bl_matrix m;
    CHECK(bl_matrix_rotate(&m, V(sqrt(1 / 3.0), sqrt(1 / 3.0), sqrt(1 / 3.0)), 120));
    check_takes(&m, V(1, 2, 3), V(3, 1, 2));
    CHECK(bl_matrix_look_at(&m, V(1, 1, 1), V(5, 1, 1), V(1, 0, 2)));
    check_takes(&m, V(1, 2, 3), V(4, 2, 3));
    CHECK(!bl_matrix_look_at(&m, V(0, 0, 0), V(0, 1, 0), V(0, 2, 0)));
    CHECK(!bl_matrix_rotate(&m, V(0, 0, 0), 1));
}

TEST(an_inverse_undoes_and_keeps_normals_perpendicular) {
    uint64_t seed = 1;
    bl_matrix m, inverse;
    for (int i = 0; i < 16; i++) m.m[i / 4][i % 4] = test_uniform(&seed, -1, 1);
    CHECK(bl_matrix_invert(&inverse, &m));
    double p[3];
    bl_matrix_point(p, &m, V(1, 2, 3));
    check_takes(&inverse, p, V(1, 2, 3));

    memcpy(m.m[3], V(0, 0, 0, 1), sizeof m.m[3]);
    CHECK(bl_matrix_invert(&inverse, &m));
    double tangent[3], normal[3];
    bl_matrix_vector(tangent, &m, V(1, 2, 3));
    bl_matrix_normal(normal, &inverse, V(3, 0, -1));
    CHECK(fabs(tangent[0] * normal[0] + tangent[1] * normal[1] + tangent[2] * normal[2]) < 1e-9);

    m = bl_matrix_scale(V(2, -3, 4));
    CHECK(bl_matrix_determinant(&m) == -24);
    m = bl_matrix_scale(V(1, 0, 1));
    CHECK(!bl_matrix_invert(&inverse, &m));
}
