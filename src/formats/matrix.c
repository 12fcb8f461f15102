#include "formats/matrix.h"

#include <math.h>
#include <string.h>

static void cross(double out[3], const double a[3], const double b[3]) {
    for (int i = 0; i < 3; i++) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static bool normalise(double v[3]) {
    double length = sqrt(dot(v, v));
    if (!(length > 0 && isfinite(length))) return false;
    for (int i = 0; i < 3; i++) v[i] /= length;
    return true;
}

bl_matrix bl_matrix_identity(void) { return bl_matrix_scale((double[]){1, 1, 1}); }

bl_matrix bl_matrix_translate(const double offset[3]) {
    return (bl_matrix){{{1, 0, 0, offset[0]}, {0, 1, 0, offset[1]}, {0, 0, 1, offset[2]}, {0, 0, 0, 1}}};
}

bl_matrix bl_matrix_scale(const double factor[3]) {
    return (bl_matrix){{{factor[0], 0, 0, 0}, {0, factor[1], 0, 0}, {0, 0, factor[2], 0}, {0, 0, 0, 1}}};
}

/* Rodrigues' formula: cos θ I + sin θ [a]× + (1 - cos θ) a aᵀ. */
bool bl_matrix_rotate(bl_matrix *out, const double axis[3], double degrees) {
    const double *a = axis;
    if (dot(a, a) == 0) return false;
    double sine = sin(degrees * (M_PI / 180)), cosine = cos(degrees * (M_PI / 180));
    const double skew[3][3] = {{0, -a[2], a[1]}, {a[2], 0, -a[0]}, {-a[1], a[0], 0}};
    *out = bl_matrix_scale((double[]){cosine, cosine, cosine});
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) out->m[i][j] += sine * skew[i][j] + (1 - cosine) * a[i] * a[j];
    return true;
}

/* The first tangent of Duff et al., "Building an Orthonormal Basis, Revisited", JCGT 2017. */
static void any_tangent(double out[3], const double n[3]) {
    double sign = copysign(1, n[2]), a = -1 / (sign + n[2]);
    out[0] = 1 + sign * n[0] * n[0] * a;
    out[1] = sign * n[0] * n[1] * a;
    out[2] = -sign * n[0];
}

bool bl_matrix_look_at(bl_matrix *out, const double origin[3], const double target[3], const double up[3]) {
    double x[3], y[3] = {up[0], up[1], up[2]}, z[3];
    for (int i = 0; i < 3; i++) z[i] = target[i] - origin[i];
    if (!normalise(z)) return false;
    if (dot(y, y) == 0) any_tangent(y, z);
    cross(x, y, z);
    if (!normalise(x)) return false;
    cross(y, z, x);
    *out = bl_matrix_translate(origin);
    for (int i = 0; i < 3; i++) memcpy(out->m[i], (double[]){x[i], y[i], z[i]}, sizeof x);
    return true;
}

bl_matrix bl_matrix_multiply(const bl_matrix *a, const bl_matrix *b) {
    bl_matrix product = {0};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++) product.m[i][j] += a->m[i][k] * b->m[k][j];
    return product;
}

static double cofactor(const bl_matrix *a, int row, int column) {
    bl_matrix minor = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) minor.m[i][j] = a->m[i + (i >= row)][j + (j >= column)];
    return (row + column) % 2 ? -bl_matrix_determinant(&minor) : bl_matrix_determinant(&minor);
}

bool bl_matrix_invert(bl_matrix *out, const bl_matrix *a) {
    bl_matrix inverse;
    double determinant = 0;
    for (int j = 0; j < 4; j++) determinant += a->m[3][j] * cofactor(a, 3, j);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            inverse.m[i][j] = cofactor(a, j, i) / determinant;
            if (!isfinite(inverse.m[i][j])) return false;
        }
    *out = inverse;
    return true;
}

double bl_matrix_determinant(const bl_matrix *a) {
    double normal[3];
    cross(normal, a->m[0], a->m[1]);
    return dot(normal, a->m[2]);
}

void bl_matrix_point(double out[3], const bl_matrix *a, const double point[3]) {
    double w = dot(a->m[3], point) + a->m[3][3];
    bl_matrix_vector(out, a, point);
    for (int i = 0; i < 3; i++) out[i] = (out[i] + a->m[i][3]) / w;
}

void bl_matrix_vector(double out[3], const bl_matrix *a, const double vector[3]) {
    const double result[3] = {dot(a->m[0], vector), dot(a->m[1], vector), dot(a->m[2], vector)};
    memcpy(out, result, sizeof result);
}

void bl_matrix_normal(double out[3], const bl_matrix *inverse, const double normal[3]) {
    double result[3] = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) result[i] += inverse->m[j][i] * normal[j];
    memcpy(out, result, sizeof result);
}
