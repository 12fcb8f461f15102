#include "plugins/judge.h"

void judge_near(double got, double wanted, double tolerance, const char *what, const char *file, int line) {
    if (!(fabs(got - wanted) <= tolerance * fmax(1, fabs(wanted))))
        test_fail(file, line, "%s is %.8g, not %.8g", what, got, wanted);
}

void judge_near3(bl_vec3 got, bl_vec3 wanted, double tolerance, const char *what, const char *file,
                 int line) {
    for (int i = 0; i < 3; i++) judge_near(got[i], wanted[i], tolerance, what, file, line);
}

bl_vec3 random3(uint64_t *seed) {
    bl_vec3 u;
    for (int i = 0; i < 3; i++) u[i] = (float)(test_random(seed) >> 40) * 0x1p-24F;
    return u;
}

/* Thin cells are pooled. The cube root of χ² is nearly normal (Wilson and Hilferty 1931). */
bool counts_fit(const double *seen, const double *expected, size_t count) {
    double sum = 0, cells = 1, pool_seen = 0, pool_expected = 0;
    for (size_t i = 0; i < count; i++) {
        if (expected[i] < 10) pool_seen += seen[i], pool_expected += expected[i];
        else sum += pow(seen[i] - expected[i], 2) / expected[i], cells++;
    }
    sum += pow(pool_seen - pool_expected, 2) / fmax(pool_expected, 1);
    double variance = 2 / (9 * cells);
    return (cbrt(sum / cells) - (1 - variance)) / sqrt(variance) < 4.75;
}

enum { BANDS = 12, SECTORS = 16, CELLS = BANDS * SECTORS, STEPS = 16, DRAWS = 100000 };

/* The last cell counts the draws that gave nothing. */
bool directions_fit(distribution d) {
    double seen[CELLS + 1] = {0}, expected[CELLS + 1] = {[CELLS] = DRAWS};
    uint64_t seed = 1;
    for (int i = 0; i < DRAWS; i++) {
        bl_vec3 w;
        if (!d.draw(&w, random3(&seed), d.user)) {
            seen[CELLS]++;
            continue;
        }
        int band = (int)(acosf(bl_clamp(w.z, -1, 1)) / M_PI * BANDS);
        int sector = (int)((atan2f(w.y, w.x) / M_PI + 1) / 2 * SECTORS);
        seen[BL_MIN(band, BANDS - 1) * SECTORS + BL_MIN(sector, SECTORS - 1)]++;
    }
    for (int y = 0; y < BANDS * STEPS; y++)
        for (int x = 0; x < SECTORS * STEPS; x++) {
            double height = M_PI / BANDS / STEPS, width = 2 * M_PI / SECTORS / STEPS;
            double theta = (y + 0.5) * height, phi = (x + 0.5) * width - M_PI;
            bl_vec3 w = {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)};
            double draws = d.pdf(w, d.user) * sin(theta) * height * width * DRAWS;
            expected[y / STEPS * SECTORS + x / STEPS] += draws;
            expected[CELLS] -= draws;
        }
    /* What is left within the quadrature's error is nothing. */
    if (fabs(expected[CELLS]) < 1e-3 * DRAWS) expected[CELLS] = 0;
    return expected[CELLS] >= 0 && counts_fit(seen, expected, CELLS + 1);
}
