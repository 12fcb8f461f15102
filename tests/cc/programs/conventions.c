/* Markers, results, several directions, split mode, rules and higher orders, against closed forms. */
#include "check.h"

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
typedef struct {
    double a, b;
} two;
typedef struct {
    double a, b, c;
} three;
typedef struct {
    float a, b;
} two_floats;
typedef struct {
    void *tape;
    double value;
} taped;

two __enzyme_autodiff_two(void *, ...), __enzyme_fwddiff_two(void *, ...);
three __enzyme_autodiff_three(void *, ...), __enzyme_fwddiff_three(void *, ...);
two_floats __enzyme_autodiff_floats(void *, ...);
taped __enzyme_augmentfwd_value(void *, ...);
size_t __enzyme_augmentsize(void *, ...);

static double product(double x, double y) { return x * x * y; }
static float small_product(float x, float y) { return x * x * y; }
static double of_pair(two p, two q) { return p.a * p.b + q.a * q.b; }
static double of_triple(three p) { return p.a * p.b * p.c; }
static three powers(double x) { return (three){x, x * x, x * x * x}; }
static double at_one(double x, double y) { return x == 1 ? x * y : 0; }
static double guarded(double x) { return x > 0 ? sqrt(x) : 3 * x; }

static double nearer(double x, double zero) { return fmin(x * (1 / zero) * x, 2 * x); }
static double length(double x) { return sqrt(x * x) + x; }

static double masked(double x, const double *data, const int *valid, int n) {
    double products[COUNT], sum = 0;
    for (int i = 0; i < n; i++) products[i] = x * data[i];
    for (int i = 0; i < n; i++)
        if (valid[i]) sum += products[i];
    return sum;
}

static void check_results(void) {
    const double data[] = {2, NAN, 3};
    const int valid[] = {1, 0, 1};
    EQUAL(__enzyme_autodiff((void *)masked, 1.0, enzyme_const, data, enzyme_const, valid, 3), 5);
    EQUAL(__enzyme_autodiff((void *)nearer, 3.0, enzyme_const, 0.0), 2);
    EQUAL(__enzyme_autodiff((void *)length, 0.0), 1);
    EQUAL(isnan(__enzyme_autodiff((void *)product, NAN, enzyme_const, 1.0)) != 0, 1);
    EQUAL(__enzyme_autodiff((void *)product, enzyme_const, 3.0, enzyme_out, 5.0), 9);
    two both = __enzyme_autodiff_two((void *)product, 3.0, 5.0);
    EQUAL(both.a - both.b, 30 - 9);
    three all = __enzyme_autodiff_three((void *)product, enzyme_primal_return, 3.0, 5.0);
    EQUAL(all.a + all.b / all.c, 45 + 30. / 9);
    EQUAL(__enzyme_autodiff_floats((void *)small_product, 3.0f, 5.0f).b, 9);
    EQUAL(__enzyme_fwddiff_two((void *)product, enzyme_primal_return, 3.0, 1.0, enzyme_const, 5.0).a, 45);
    EQUAL(__enzyme_autodiff_two((void *)of_pair, enzyme_const, (two){1, 2}, (two){3, 4}).a, 4);
    EQUAL(__enzyme_autodiff_three((void *)of_triple, (three){2, 3, 5}).b, 10);
    EQUAL(__enzyme_fwddiff((void *)of_triple, (three){2, 3, 5}, (three){0, 0, 1}), 6);
    EQUAL(__enzyme_fwddiff_three((void *)powers, 2.0, 1.0).c, 12);
    EQUAL(__enzyme_autodiff((void *)sin, 0.0), 1);
    EQUAL(__enzyme_autodiff((void *)at_one, 1.0, enzyme_const, 7.0), 7);
    EQUAL(__enzyme_autodiff((void *)guarded, 0.0), 3);
}

static int calls;

static void squares(const double *x, double *y, int n) {
    calls++;
    for (int i = 0; i < n; i++) y[i] = x[i] * x[(i + 1) % n];
}

static double nest(const double *x, int depth) {
    return depth ? nest(x + 1, depth - 1) * x[0] + nest(x, 0) : x[0];
}

static void check_directions(void) {
    double x[2] = {2, 3}, y[2], d_x[2][2] = {{1, 0}, {0, 1}}, d_y[2][2];
    calls = 0;
    __enzyme_fwddiff((void *)squares, enzyme_width, 2, x, d_x[0], d_x[1], enzyme_dupv, sizeof *d_y, y, d_y,
                     2);
    EQUAL(10 * d_y[0][0] + d_y[1][0], 32);
    double seeds[2][2] = {{1, 0}, {1, 1}}, gradients[2][2] = {{0}};
    __enzyme_autodiff((void *)squares, enzyme_width, 2, enzyme_dupv, sizeof *d_x, x, gradients,
                      enzyme_dupnoneed, y, seeds[0], seeds[1], 2);
    EQUAL(10 * gradients[0][0] + gradients[1][1], 34);
    EQUAL(seeds[1][1], 0);
    EQUAL(calls, 2);
    two along = __enzyme_fwddiff_two((void *)nest, enzyme_width, 2, x, d_x[0], d_x[1], 1);
    EQUAL(10 * along.a + along.b, 42);
}

static double square_in_place(double *x, int n, double scale) {
    double sum = 0;
    for (int i = 0; i < n; i++) x[i] *= x[i], sum += scale * x[i];
    return sum;
}

static void check_split(void) {
    enum { N = 2000 };
    static double x[N], d_x[N], other[N], d_other[N];
    for (int i = 0; i < N; i++) x[i] = i, other[i] = 1;
    taped first = __enzyme_augmentfwd_value((void *)square_in_place, x, d_x, N, 2.0);
    void *buffer[2];
    EQUAL(__enzyme_augmentsize((void *)square_in_place, enzyme_dup) <= sizeof buffer, 1);
    __enzyme_augmentfwd((void *)square_in_place, enzyme_allocated, sizeof buffer, enzyme_tape, buffer, other,
                        d_other, N, 1.0);
    memset(x, 0, sizeof x);
    EQUAL(__enzyme_reverse((void *)square_in_place, enzyme_nofree, x, d_x, N, 2.0, 1.0, first.tape),
          first.value / 2);
    EQUAL(d_x[N - 1], 4 * (N - 1));
    memset(d_x, 0, sizeof d_x);
    __enzyme_reverse((void *)square_in_place, x, d_x, N, 2.0, 0.5, first.tape);
    EQUAL(d_x[N - 1], 2 * (N - 1));
    __enzyme_reverse((void *)square_in_place, enzyme_allocated, sizeof buffer, enzyme_tape, buffer, other,
                     d_other, N, 1.0, 3.0);
    EQUAL(d_other[7], 6);
}

/* The rules give ten times the truth, to show that they are used. */
static double cube(double x) { return x * x * x; }
static taped cube_taping(double x) {
    double *slope = malloc(sizeof *slope);
    *slope = 30 * x * x;
    return (taped){slope, cube(x)};
}
static double cube_back(double x, double adjoint, void *tape) {
    adjoint *= *(double *)tape;
    free(tape);
    return adjoint;
}
static two cube_forward(double x, double d_x) { return (two){cube(x), 30 * x * x * d_x}; }
void *__enzyme_register_gradient_cube[] = {(void *)cube, (void *)cube_taping, (void *)cube_back};
void *__enzyme_register_derivative_cube[] = {(void *)cube, (void *)cube_forward};

static double cubes(double x, int n) {
    double sum = 0;
    for (int i = 1; i <= n; i++) sum += cube(x * i) + cube(i);
    return sum;
}

__attribute__((enzyme_inactive)) static double frozen(double x) { return 2 * x; }
static double also_frozen(double x) { return 3 * x; }
void *__enzyme_inactivefn = (void *)also_frozen;
__attribute__((enzyme_function_like("exp"))) static double rough_exp(double x) { return 1 + x; }

static double partly(double x, const double *y) {
    const double *still = bl_detach(y);
    if (x > 100) printf("%g is large\n", x);
    return x * frozen(x) + also_frozen(x) + x * bl_detach(x) + *still * *y + rough_exp(x);
}

typedef struct {
    double *weights, *constants;
} model;
static double apply(const model *m) { return m->weights[0] * m->constants[0]; }

static void check_rules(void) {
    EQUAL(__enzyme_autodiff((void *)cubes, 2.0, 2), 120 + 960);
    EQUAL(__enzyme_fwddiff((void *)cubes, 2.0, 1.0, 2), 120 + 960);
    double y = 5, d_y = 0;
    EQUAL(__enzyme_autodiff((void *)partly, 2.0, &y, &d_y), 4 + 2 + exp(2));
    EQUAL(d_y, 5);
    double weight = 2, d_weight = 0;
    model m = {&weight, &y}, lacking = {&d_weight, NULL}, sharing = {&d_weight, &y};
    __enzyme_autodiff((void *)apply, enzyme_runtime_activity, &m, &lacking);
    __enzyme_autodiff((void *)apply, enzyme_runtime_activity, &m, &sharing);
    EQUAL(d_weight + y, 15);
}

static double energy(const double *x, int n) {
    double *y = malloc(n * sizeof *y), sum = 0;
    memcpy(y, x, n * sizeof *y);
    for (int round = 0; round < n / 4; round++)
        for (int i = 0; i < n; i++) y[i] = sin(y[i]) * y[(i + 1) % n] + x[i];
    for (int i = 0; i < n; i++) sum += y[i] * y[i];
    free(y);
    return sum + nest(x, n / 3);
}

static double steepness(const double *x, int n) {
    double gradient[COUNT] = {0}, sum = 0;
    __enzyme_autodiff((void *)energy, x, gradient, n);
    for (int i = 0; i < n; i++) sum += gradient[i] * gradient[i];
    return sum;
}

static double along_itself(const double *x, int n) { return __enzyme_fwddiff((void *)energy, x, x, n); }

int main(void) {
    check_results();
    check_directions();
    check_split();
    check_rules();
    CHECK_ARRAY(double, steepness);
    CHECK_ARRAY(double, along_itself);
    return finish();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
