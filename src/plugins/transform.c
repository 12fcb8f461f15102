/* Questions about a transform. */
#include "plugins/host.h"

bool bl_transform_is_similarity(const bl_transform *t, float *scale) {
    float square = bl_dot(bl_column(t, 0), bl_column(t, 0));
    *scale = sqrtf(square);
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            if (!(fabsf(bl_dot(bl_column(t, i), bl_column(t, j)) / square - (i == j)) <= 1e-3F)) return false;
    return true;
}

float bl_transform_determinant(const bl_transform *t) {
    return bl_dot(bl_cross(bl_column(t, 0), bl_column(t, 1)), bl_column(t, 2));
}
