#include "plugins/colour.h"

#include "formats/srgb.h"
#include "plugins/cie.h"

bl_vec3 bl_rgb_of_function(double (*spectrum)(const void *user, double nm), const void *user,
                           bool reflectance) {
    double xyz[3] = {0}, white = 0;
    for (int nm = BL_FIRST_NM; nm <= BL_LAST_NM; nm++) {
        bl_cie_row cie = bl_cie_at(bl_cie, (float)nm);
        double light = reflectance ? cie.d65 : 1, value = light * spectrum(user, nm);
        xyz[0] += cie.x * value, xyz[1] += cie.y * value, xyz[2] += cie.z * value;
        white += cie.y * light;
    }
    bl_vec3 rgb = 0;
    for (int k = 0; k < 3; k++) {
        const float *row = bl_xyz_to_srgb[k];
        rgb[k] = (float)fmax((row[0] * xyz[0] + row[1] * xyz[1] + row[2] * xyz[2]) / white, 0);
    }
    return rgb;
}

static double nm_of(const bl_samples *s, size_t i) { return s->nm[i * s->stride]; }

static double interpolate(const bl_samples *s, double nm) {
    size_t low = 0, high = s->count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(nm_of(s, middle) <= nm ? &low : &high) = middle;
    }
    double t = (nm - nm_of(s, low)) / (nm_of(s, high) - nm_of(s, low));
    return s->values[low] * (1 - t) + s->values[high] * t;
}

/* Over the nanometre around `nm`, of which an end of the samples covers only a part. */
static double mean_of_samples(const void *user, double nm) {
    const bl_samples *s = user;
    double from = fmax(nm - 0.5, nm_of(s, 0)), to = fmin(nm + 0.5, nm_of(s, s->count - 1));
    return from < to ? (to - from) * interpolate(s, (from + to) / 2) : 0;
}

bl_vec3 bl_rgb_of_samples(bl_samples samples, bool reflectance) {
    return samples.count < 2 ? (bl_vec3)0 : bl_rgb_of_function(mean_of_samples, &samples, reflectance);
}

bool bl_is_evenly_spaced(const double *nm, size_t count) {
    double step = (nm[count - 1] - nm[0]) / (double)(count - 1);
    for (size_t i = 1; i < count; i++)
        if (!(fabs(nm[i] - nm[0] - step * (double)i) <= 1e-4 * step)) return false;
    return true;
}
