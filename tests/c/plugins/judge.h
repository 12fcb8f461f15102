/* Comparisons, and Pearson's χ² test. */
#pragma once

#include "plugins/stage.h"
#include "support/harness.h"

/* Within `tolerance` times the greater of 1 and the expected value. */
void judge_near(double got, double wanted, double tolerance, const char *what, const char *file, int line);
void judge_near3(bl_vec3 got, bl_vec3 wanted, double tolerance, const char *what, const char *file, int line);

#define CHECK_NEAR(got, wanted, tolerance) judge_near(got, wanted, tolerance, #got, __FILE__, __LINE__)
#define CHECK_NEAR3(got, wanted, tolerance) judge_near3(got, wanted, tolerance, #got, __FILE__, __LINE__)
#define VEC(x, y, z) ((bl_vec3){x, y, z})

/* In [0, 1), with 24 bits each, as the integrators draw them. */
bl_vec3 random3(uint64_t *seed);

/* Whether counts could have come from those expected, at a significance of about one in a million. */
bool counts_fit(const double *seen, const double *expected, size_t count);

typedef struct distribution {
    bool (*draw)(bl_vec3 *direction, bl_vec3 u, const void *user); /* false: there is none this time */
    float (*pdf)(bl_vec3 direction, const void *user);
    const void *user;
} distribution;

/* The density may jump only at z = 0. */
bool directions_fit(distribution d);
