/* Prints the least time of the objective, or with GRADIENT that of its gradient, and the most heap that a
 * call holds. The gradient is first checked against a central difference. */
#include "bench.h"

#include <malloc.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double noise(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-52 - 1;
}

/* --- The linker sends the program's allocations through here. --- */

static size_t held, peak;

static void *counted(void *memory) {
    held += malloc_usable_size(memory);
    peak = held > peak ? held : peak;
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__real_malloc(size_t), *__real_calloc(size_t, size_t), *__real_realloc(void *, size_t),
    __real_free(void *);
void *__wrap_malloc(size_t size) { return counted(__real_malloc(size)); }
void *__wrap_calloc(size_t count, size_t size) { return counted(__real_calloc(count, size)); }

void *__wrap_realloc(void *old, size_t size) {
    held -= malloc_usable_size(old);
    return counted(__real_realloc(old, size));
}

void __wrap_free(void *memory) {
    held -= malloc_usable_size(memory);
    __real_free(memory);
}

void __enzyme_autodiff(void *, ...);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void run(const double *x, double *gradient) {
#ifdef GRADIENT
    __enzyme_autodiff((void *)objective, x, gradient);
#else
    gradient[0] = objective(x);
#endif
}

static int is_right(const double *x, double *gradient, size_t count) {
    const double step = 1e-6;
    double *moved = malloc(2 * count * sizeof *moved), along = 0;
    run(x, gradient);
    for (size_t i = 0; i < count; i++) {
        double direction = noise();
        moved[i] = x[i] + step * direction, moved[count + i] = x[i] - step * direction;
        along += gradient[i] * direction;
    }
    double difference = (objective(moved) - objective(moved + count)) / (2 * step);
    free(moved);
    return fabs(along - difference) <= 1e-5 * fabs(difference);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(void) {
    size_t count = prepare();
    double *x = calloc(2 * count, sizeof *x), *gradient = x + count, least = INFINITY;
    for (size_t i = 0; i < count; i++) x[i] = initial(i, noise());
    int right = is_right(x, gradient, count);
    size_t before = peak = held;
    for (int i = 0; i < 20; i++) {
        double start = seconds();
        run(x, gradient);
        least = fmin(least, seconds() - start);
    }
    printf("%.9f %zu %d\n", least, peak - before, right);
    free(x);
}
