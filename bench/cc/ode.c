/* The Brusselator on a ring of 256 cells, integrated by 200 steps of the classical Runge-Kutta method:
 *     u' = a + u²v - (b + 1) u + d Δu,     v' = b u - u²v + d Δv
 * The parameters are a, b, d and the starting state, and the objective is the squared length of the last. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

static int cells, steps;

size_t prepare(void) {
    cells = 256, steps = 200;
    return 3 + 2 * (size_t)cells;
}

double initial(size_t index, double noise) { return index == 1 ? 3 : 1 + 0.3 * noise; }

static void rates(double *rate, const double *state, const double *constants, int n) {
    const double a = constants[0], b = constants[1], d = constants[2], *u = state, *v = state + n;
    for (int i = 0; i < n; i++) {
        int left = i ? i - 1 : n - 1, right = i + 1 < n ? i + 1 : 0;
        double reaction = u[i] * u[i] * v[i];
        rate[i] = a + reaction - (b + 1) * u[i] + d * (u[left] - 2 * u[i] + u[right]);
        rate[n + i] = b * u[i] - reaction + d * (v[left] - 2 * v[i] + v[right]);
    }
}

static void advance(double *to, const double *from, const double *rate, double time, int size) {
    for (int i = 0; i < size; i++) to[i] = from[i] + time * rate[i];
}

double objective(const double *parameters) {
    const double dt = 0.01;
    int n = cells, size = 2 * n;
    double *y = malloc(sizeof(double) * size), *trial = malloc(sizeof(double) * size), *k[4], sum = 0;
    for (int stage = 0; stage < 4; stage++) k[stage] = malloc(sizeof(double) * size);
    memcpy(y, parameters + 3, sizeof(double) * size);
    for (int step = 0; step < steps; step++) {
        rates(k[0], y, parameters, n);
        for (int stage = 1; stage < 4; stage++) {
            advance(trial, y, k[stage - 1], stage < 3 ? dt / 2 : dt, size);
            rates(k[stage], trial, parameters, n);
        }
        for (int i = 0; i < size; i++) y[i] += dt / 6 * (k[0][i] + 2 * k[1][i] + 2 * k[2][i] + k[3][i]);
    }
    for (int i = 0; i < size; i++) sum += y[i] * y[i];
    for (int stage = 0; stage < 4; stage++) free(k[stage]);
    free(y), free(trial);
    return sum;
}
