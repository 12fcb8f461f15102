/* 4×4 transforms in double precision. They act on column vectors, and m[row][column] is as XML lists them. */
#pragma once

#include <stdbool.h>

typedef struct bl_matrix {
    double m[4][4];
} bl_matrix;

bl_matrix bl_matrix_identity(void);
bl_matrix bl_matrix_translate(const double offset[3]);
bl_matrix bl_matrix_scale(const double factor[3]);
/* Anticlockwise as seen from the tip of `axis`. False if that is zero. As in Mitsuba it is not normalised,
 * so any but a unit vector also distorts. */
bool bl_matrix_rotate(bl_matrix *out, const double axis[3], double degrees);
/* Takes z towards `target` and y towards `up`; a zero `up` means any. False if there is no such frame. */
bool bl_matrix_look_at(bl_matrix *out, const double origin[3], const double target[3], const double up[3]);

/* First b, then a. */
bl_matrix bl_matrix_multiply(const bl_matrix *a, const bl_matrix *b);
/* False, leaving `out` alone, if there is no finite inverse. */
bool bl_matrix_invert(bl_matrix *out, const bl_matrix *a);
/* Of the upper 3×3: negative for a mirror. */
double bl_matrix_determinant(const bl_matrix *a);

/* `out` may be the input. */
void bl_matrix_point(double out[3], const bl_matrix *a, const double point[3]);
void bl_matrix_vector(double out[3], const bl_matrix *a, const double vector[3]);
/* Takes the transform's inverse, and does not normalise. */
void bl_matrix_normal(double out[3], const bl_matrix *inverse, const double normal[3]);
