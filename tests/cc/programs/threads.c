/* Gradients from many threads at once, and a parallel loop inside a differentiated function. */
#include "check.h"

static double orbit(const double *x, int steps) {
    double y = x[0];
    for (int i = 0; i < steps; i++) y += 0.001 * sin(y * x[1]);
    return y;
}

static double parallel_sum(const double *x, int n) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += x[i] * sin(x[(i + 1) % n]);
    return sum * sum;
}

int main(void) {
    enum { SAMPLES = 64 };
    double x[2] = {0.3, 1.7}, gradients[SAMPLES][2] = {{0}};
#pragma omp parallel for num_threads(4) schedule(static, 1)
    for (int i = 0; i < SAMPLES; i++) __enzyme_autodiff((void *)orbit, x, gradients[i], 100 * i);
    for (int i = 0; i < SAMPLES; i++) SLOPE(gradients[i][1], orbit(x, 100 * i), x[1]);
    CHECK_ARRAY(double, parallel_sum);
    return finish();
}
