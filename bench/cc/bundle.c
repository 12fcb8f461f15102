/* Bundle adjustment: the weighted squared error of 30,000 sightings of 8,000 points from 50 cameras. A camera
 * has a rotation vector, a centre, a focal length, a principal point and two coefficients of radial
 * distortion. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>

enum { CAMERAS = 50, POINTS = 8000 };

typedef struct camera {
    double rotation[3], centre[3], focal, principal[2], distortion[2];
} camera;

typedef struct sighting {
    int camera, point;
    double at[2];
} sighting;

enum { CAMERA_NUMBERS = CAMERAS * sizeof(camera) / sizeof(double) };

static sighting *sightings;
static int sighting_count;

size_t prepare(void) {
    sighting_count = 30000;
    sightings = malloc(sizeof *sightings * sighting_count);
    for (int i = 0; i < sighting_count; i++)
        sightings[i] = (sighting){
            (int)(fabs(noise()) * CAMERAS), (int)((long)i * POINTS / sighting_count), {noise(), noise()}};
    return CAMERA_NUMBERS + 3 * POINTS + sighting_count;
}

/* The cameras stand well back from the points. */
double initial(size_t index, double noise) {
    return index < CAMERA_NUMBERS && index % 11 == 5 ? noise - 6 : 0.4 * noise;
}

static double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/* Rodrigues' formula. */
static void rotate(double *out, const double *rotation, const double *p) {
    double angle = sqrt(dot(rotation, rotation)), axis[3], c = cos(angle), s = sin(angle);
    for (int i = 0; i < 3; i++) axis[i] = angle > 0 ? rotation[i] / angle : 0;
    double along = dot(axis, p) * (1 - c);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        out[i] = p[i] * c + (axis[j] * p[k] - axis[k] * p[j]) * s + axis[i] * along;
    }
}

static void project(double *out, const camera *c, const double *point) {
    double relative[3], turned[3];
    for (int i = 0; i < 3; i++) relative[i] = point[i] - c->centre[i];
    rotate(turned, c->rotation, relative);
    double u = turned[0] / turned[2], v = turned[1] / turned[2], r2 = u * u + v * v;
    double scale = c->focal * (1 + r2 * (c->distortion[0] + r2 * c->distortion[1]));
    out[0] = u * scale + c->principal[0];
    out[1] = v * scale + c->principal[1];
}

double objective(const double *parameters) {
    const camera *cameras = (const camera *)parameters;
    const double *points = parameters + CAMERA_NUMBERS, *weights = points + 3 * POINTS;
    double sum = 0;
    for (int i = 0; i < sighting_count; i++) {
        const sighting *s = &sightings[i];
        double seen[2], w = weights[i], penalty = 1 - w * w;
        project(seen, &cameras[s->camera], points + 3 * s->point);
        for (int k = 0; k < 2; k++) sum += w * w * (seen[k] - s->at[k]) * (seen[k] - s->at[k]);
        sum += penalty * penalty;
    }
    return sum;
}
