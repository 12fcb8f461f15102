/* Parameters as a table. */
#include "cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LISTED = 16 };

static double value_of(const bl_param *param, size_t i) {
    if (param->integer) return ((const uint32_t *)param->values)[i];
    return ((const float *)param->values)[i];
}

static void print_shape(const bl_param *param) {
    int width = param->rank ? 0 : printf("1");
    for (uint32_t i = 0; i < param->rank; i++) width += printf("%s%zu", i ? "x" : "", param->shape[i]);
    printf("%*s", width < 12 ? 13 - width : 1, "");
}

/* A short list has no spaces, so that it can be pasted as a start. */
static void print_values(const bl_param *param) {
    int digits = param->integer ? 10 : 6;
    if (param->count <= MOST_LISTED) {
        for (size_t i = 0; i < param->count; i++) printf("%s%.*g", i ? "," : "", digits, value_of(param, i));
        return;
    }
    double low = INFINITY, high = -INFINITY, sum = 0;
    for (size_t i = 0; i < param->count; i++) {
        double value = value_of(param, i);
        low = fmin(low, value), high = fmax(high, value), sum += value;
    }
    printf("%.*g to %.*g, mean %g", digits, low, digits, high, sum / (double)param->count);
}

static bl_param describe(const bl_scene *scene, const size_t *params, size_t i) {
    bl_param param;
    must(bl_scene_param(&param, scene, params ? params[i] : i));
    return param;
}

void show_params(const bl_scene *scene, const size_t *params, size_t count, bool gradients) {
    int width = 3;
    for (size_t i = 0; i < count; i++) {
        int length = (int)strlen(describe(scene, params, i).key);
        if (length > width) width = length;
    }
    printf("%-*s  %-13s%sVALUE\n", width, "KEY", "SHAPE", gradients ? "DIFFERENTIABLE  " : "");
    for (size_t i = 0; i < count; i++) {
        bl_param param = describe(scene, params, i);
        printf("%-*s  ", width, param.key);
        print_shape(&param);
        if (gradients) printf("%-16s", param.refusal ? "no" : "yes");
        print_values(&param);
        printf("\n");
    }
}
