/* The cross-entropy with which two LSTM layers of 48 cells, with dense weights, predict each of 200 symbols
 * from those before it (Hochreiter and Schmidhuber 1997, with forget gates). */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int cells, layers, length;
static int *symbols; /* each below `cells` */

static int layer_size(void) { return 4 * cells * (2 * cells + 1); }

size_t prepare(void) {
    cells = 48, layers = 2, length = 200;
    symbols = malloc(sizeof *symbols * (length + 1));
    for (int i = 0; i <= length; i++) symbols[i] = (int)(fabs(noise()) * cells);
    return (size_t)layers * layer_size() + (size_t)cells * (2 * cells + 1);
}

double initial(size_t index, double noise) { return 0.2 * noise; }

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

/* Each row of the matrix ends with its bias. */
static void affine(double *y, const double *matrix, const double *x, int rows, int columns) {
    for (int row = 0; row < rows; row++, matrix += columns + 1) {
        double sum = matrix[columns];
        for (int i = 0; i < columns; i++) sum += matrix[i] * x[i];
        y[row] = sum;
    }
}

double objective(const double *parameters) {
    int n = cells;
    const double *embedding = parameters + layers * layer_size(), *decoder = embedding + n * n;
    double *hidden = calloc(layers * n, sizeof(double)), *memory = calloc(layers * n, sizeof(double));
    double *input = malloc(sizeof(double) * 2 * n), *gates = malloc(sizeof(double) * 4 * n), loss = 0;
    for (int t = 0; t < length; t++) {
        const double *x = embedding + symbols[t] * n;
        for (int layer = 0; layer < layers; layer++) {
            double *h = hidden + layer * n, *c = memory + layer * n;
            memcpy(input, x, sizeof(double) * n);
            memcpy(input + n, h, sizeof(double) * n);
            affine(gates, parameters + layer * layer_size(), input, 4 * n, 2 * n);
            for (int i = 0; i < n; i++) {
                c[i] = sigmoid(gates[i]) * c[i] + sigmoid(gates[n + i]) * tanh(gates[2 * n + i]);
                h[i] = sigmoid(gates[3 * n + i]) * tanh(c[i]);
            }
            x = h;
        }
        double total = 0;
        affine(gates, decoder, x, n, n);
        for (int i = 0; i < n; i++) total += exp(gates[i]);
        loss += log(total) - gates[symbols[t + 1]];
    }
    free(hidden), free(memory), free(input), free(gates);
    return loss / length;
}
