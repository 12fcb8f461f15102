/* Memory of every kind: overwritten, on the heap, copied as bytes, or carried in integers. */
#include "check.h"
#include <stdint.h>

static double overwritten(const double *x, int n) {
    double state[COUNT], next[COUNT], sum = 0;
    memcpy(state, x, n * sizeof *x);
    for (int step = 0; step < n / 2; step++) {
        for (int i = 0; i < n; i++) {
            double dot = 0;
            for (int j = 0; j < n; j++) dot += x[(i + j) % n] * state[j];
            next[i] = tanh(dot);
        }
        memcpy(state, next, n * sizeof *x);
        memset(next, 0, n * sizeof *x);
    }
    for (int i = 0; i < n; i++) sum += state[i] + next[i];
    return sum;
}

static double grown(const double *x, int n) {
    double *list = NULL, sum = 0;
    for (int i = 0; i < n; i++) {
        double *longer = realloc(list, (i + 1) * sizeof *list);
        if (!longer) abort();
        list = longer;
        list[i] = i ? sin(list[i / 2]) * x[i] : x[0];
    }
    memmove(list + 1, list, (n - 1) * sizeof *list);
    memmove(list + 2, list + 5, (n - 5) * sizeof *list);
    for (int i = 0; i < n; i++) sum += i * list[i] * list[i];
    free(list);
    return sum;
}

typedef struct tree {
    struct tree *left, *right;
    float weight;
    double value;
} tree;

static tree *plant(const double *x, int n) {
    if (!n) return NULL;
    tree *t = malloc(sizeof *t);
    *t = (tree){plant(x, n / 2), plant(x + n / 2 + 1, n - n / 2 - 1), (float)n, x[n / 2]};
    return t;
}

static double fell(tree *t) {
    if (!t) return 1;
    double local[2] = {fell(t->left), fell(t->right)};
    double result = sin(local[(int)t->weight % 2] * t->value) + local[0] * local[1] / t->weight;
    free(t);
    return result;
}

static double recursive(const double *x, int n) { return fell(plant(x, n)); }

static double variable_length(const double *x, int n) {
    double sum = 0;
    for (int size = 1; size <= n; size++) {
        double part[size];
        for (int i = 0; i < size; i++) part[i] = x[i] * size;
        for (int i = 0; i < size; i++) sum += part[i] * part[size - 1 - i] / 100;
    }
    return sum;
}

static double scratch[COUNT];
static const double table[] = {0.5, -2, 3};

/* The pointer leads now to a constant and now to active memory. */
static double with_globals(const double *x, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) scratch[i] = x[i] * x[n - 1 - i];
    for (int i = 0; i < n; i++) {
        const double *chosen = i % 3 ? scratch + i / 2 : table;
        sum += chosen[i % 2] * chosen[2] * x[i];
    }
    return sum;
}

typedef struct tagged {
    float value;
    int32_t tag;
} tagged;

typedef struct triple {
    float x, y, z;
} triple;

/* Being recursive, these keep the ABI's packing. */
static tagged halve(tagged t) { return t.tag ? halve((tagged){t.value * t.value / 2 + 0.3f, t.tag - 1}) : t; }
static triple spin(triple t, int turns) {
    return turns ? spin((triple){t.y * t.z, t.z + t.x, t.x}, turns - 1) : t;
}

static double packed(const float *x, int n) {
    tagged all[COUNT];
    for (int i = 0; i < n; i++) all[i] = halve((tagged){x[i], i % 3});
    for (int i = 0; i + 1 < n; i++)
        if (all[i].tag + i % 2) {
            tagged kept = all[i];
            all[i] = all[i + 1], all[i + 1] = kept;
        }
    triple t = spin((triple){x[0], x[1], x[2]}, n / 3);
    double sum = t.x + t.y * t.z;
    for (int i = 0; i < n; i++) sum += (i + 1) * all[i].value;
    return sum;
}

static double as_integers(const double *x, int n) {
    uint64_t bits[COUNT];
    memcpy(bits, x, n * sizeof *x);
    for (int i = 0; i < n; i += 2) bits[i] = bits[n - 1 - i] ^ (uint64_t)1 << 63;
    double sum = 0, y;
    for (int i = 0; i < n; i++) memcpy(&y, &bits[i], sizeof y), sum += y * x[i];
    return sum;
}

static double aligned_by_hand(const double *x, int n) {
    char *block = malloc(n * sizeof *x + 64);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    double *y = (double *)(((uintptr_t)block + 63) & ~(uintptr_t)63), sum = 0;
    for (int i = 0; i < n; i++) y[i] = exp(x[i]);
    for (int i = 0; i < n; i++) sum += y[i] * y[(i + 5) % n];
    free(block);
    return sum;
}

/* The same bytes hold floats in one round and pointers in the next. */
static double reused(const float *x, int n) {
    void *block = malloc(n * sizeof x);
    double sum = 0;
    for (int round = 0; round < n / 3; round++) {
        const float **pointers = block;
        float *squares = block;
        for (int i = 0; i < n; i++)
            if (round % 2) pointers[i] = x + i * 5 % n;
            else squares[i] = x[i] * x[i];
        for (int i = 0; i < n; i++)
            sum += round % 2 ? *pointers[i] * (float)i : squares[i] * squares[n - 1 - i];
    }
    free(block);
    return sum;
}

static double tangled(const double *x, int n) {
    double sum = x[0];
    int i = 1;
    if (x[1] > 0) goto middle;
    while (i < n) {
        sum *= cos(x[i++]);
    middle:
        sum += x[i % n] * x[i % n];
    }
    return sum;
}

/* --- What the caller sees afterwards --- */

static void multiply_in_place(const double *matrix, double *v, double *w, int n) {
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < n; i++) {
            double dot = 0;
            for (int j = 0; j < n; j++) dot += matrix[i * n + j] * v[j];
            w[i] = dot;
        }
        for (int i = 0; i < n; i++) v[i] = sin(w[i]);
    }
}

static double after_multiplying(const double *matrix, const double *start, int aliased) {
    double v[3] = {start[0], start[1], start[2]}, w[3];
    multiply_in_place(matrix, v, aliased ? v : w, 3);
    return v[0] + 2 * v[2];
}

static void check_side_effects(int aliased) {
    double matrix[9] = {1, 0.2, -0.5, 0.3, 0.9, 0.4, -1, 0.1, 0.7}, start[3] = {0.3, -0.4, 0.8};
    double v[3] = {0.3, -0.4, 0.8}, w[3] = {0}, d_matrix[9] = {0}, d_v[3] = {1, 0, 2}, d_w[3] = {0};
    __enzyme_autodiff((void *)multiply_in_place, matrix, d_matrix, v, d_v, aliased ? v : w,
                      aliased ? d_v : d_w, 3);
    EQUAL(v[0] + 2 * v[2], after_multiplying(matrix, start, aliased));
    for (int i = 0; i < 9; i++) SLOPE(d_matrix[i], after_multiplying(matrix, start, aliased), matrix[i]);
    for (int i = 0; i < 3; i++) SLOPE(d_v[i], after_multiplying(matrix, start, aliased), start[i]);
}

typedef struct record {
    int id;
    float small;
    double large, *more;
} record;

/* Only the declarations show these types. */
static void only_move(record *to, const record *from, double *cleared, int n) {
    memcpy(to, from, n * sizeof *to);
    memset(cleared, 0, n * sizeof *cleared);
}

static void check_moves(void) {
    double more = 0, d_more = 0, cleared[2] = {1, 1}, d_cleared[2] = {5, 5};
    record from[2] = {{1, 2, 3, &more}, {4, 5, 6, &more}},
           d_from[2] = {{7, 1, 1, &d_more}, {7, 1, 1, &d_more}};
    record to[2], d_to[2] = {{0, 10, 20, NULL}, {0, 30, 40, NULL}};
    __enzyme_autodiff((void *)only_move, to, d_to, from, d_from, cleared, d_cleared, 2);
    EQUAL(d_from[0].small + d_from[1].large, 11 + 41);
    EQUAL(d_from[1].id, 7);
    EQUAL(d_to[1].small + d_to[0].large + d_cleared[1], 0);
    EQUAL(d_to[1].more == &d_more && to[1].more == &more, 1);
}

int main(void) {
    CHECK_ARRAY(double, overwritten);
    CHECK_ARRAY(double, grown);
    CHECK_ARRAY(double, recursive);
    CHECK_ARRAY(double, variable_length);
    CHECK_ARRAY(double, with_globals);
    CHECK_ARRAY(float, packed);
    CHECK_ARRAY(double, as_integers);
    CHECK_ARRAY(double, aligned_by_hand);
    CHECK_ARRAY(float, reused);
    CHECK_ARRAY(double, tangled);
    check_side_effects(0);
    check_side_effects(1);
    check_moves();
    return finish();
}
