/* The log-likelihood of 1,000 points in 20 dimensions under a mixture of 25 Gaussians. Each has a weight's
 * logit, a mean, and a lower-triangular factor Q of its inverse covariance, whose diagonal is kept as
 * logarithms: Σ_points logsumexp_k(logit_k + log det Q_k - |Q_k (x - mean_k)|² / 2) - points ×
 * logsumexp(logits) */
#include "bench.h"

#include <math.h>
#include <stdlib.h>

/* Variables, as they would be if read from a file. */
static int dimensions, components, point_count;
static double *points;

size_t prepare(void) {
    dimensions = 20, components = 25, point_count = 1000;
    points = malloc(sizeof *points * point_count * dimensions);
    for (int i = 0; i < point_count * dimensions; i++) points[i] = noise();
    return (size_t)components * (1 + dimensions + dimensions * (dimensions + 1) / 2);
}

double initial(size_t index, double noise) { return 0.3 * noise; }

static double log_sum_exp(const double *x, int n) {
    double most = x[0], sum = 0;
    for (int i = 1; i < n; i++) most = x[i] > most ? x[i] : most;
    for (int i = 0; i < n; i++) sum += exp(x[i] - most);
    return most + log(sum);
}

static double squared_distance(const double *diagonal, const double *below, const double *offset, int d) {
    double sum = 0;
    for (int row = 0; row < d; row++) {
        double y = diagonal[row] * offset[row];
        for (int column = 0; column < row; column++)
            y += below[row * (row - 1) / 2 + column] * offset[column];
        sum += y * y;
    }
    return sum;
}

double objective(const double *parameters) {
    int d = dimensions, n = components, triangle = d * (d - 1) / 2;
    const double *logits = parameters, *means = logits + n, *logs = means + n * d, *below = logs + n * d;
    double *diagonals = malloc(sizeof(double) * n * d), *log_dets = calloc(n, sizeof(double));
    double *offset = malloc(sizeof(double) * d), *terms = malloc(sizeof(double) * n), sum = 0;
    for (int k = 0; k < n; k++)
        for (int i = 0; i < d; i++)
            diagonals[k * d + i] = exp(logs[k * d + i]), log_dets[k] += logs[k * d + i];
    for (int p = 0; p < point_count; p++) {
        for (int k = 0; k < n; k++) {
            for (int i = 0; i < d; i++) offset[i] = points[p * d + i] - means[k * d + i];
            terms[k] = logits[k] + log_dets[k] -
                       squared_distance(diagonals + k * d, below + k * triangle, offset, d) / 2;
        }
        sum += log_sum_exp(terms, n);
    }
    free(diagonals), free(log_dets), free(offset), free(terms);
    return sum - point_count * log_sum_exp(logits, n);
}
