#include "subject.h"

#include "base/file.h"
#include "ir/eval.h"
#include "ir/interpret.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "passes/passes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

bl_func *parse(bl_module *module, const char *text) {
    CHECK_OK(bl_module_parse(module, "test", text, strlen(text)));
    bl_func *f = bl_module_find(module, "f");
    CHECK(f);
    CHECK_OK(bl_func_verify(f, "the test"));
    return f;
}

bl_func *parse_file(bl_module *module, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "programs/%s.blir", name);
    bl_text text = {0};
    CHECK_OK(bl_file_read(&text, path));
    bl_func *f = parse(module, text.data);
    bl_text_clear(&text);
    return f;
}

static uint64_t bits_of(double x) { return bl_bits_of_double(BL_F64, x); }
static double number_of(uint64_t bits) { return bl_double_of_bits(BL_F64, bits); }

subject subject_new(bl_module *module, bl_func *func, uint64_t seed) {
    subject s = {.module = module, .func = func, .seed = seed, .offset = 4};
    uint32_t handle = 1;
    for (uint32_t i = 0; i < func->signature.param_count; i++) {
        bl_type type = func->signature.params[i];
        s.active[i] = type == BL_F64 || type == BL_MEM;
        s.args[i] = type == BL_F64   ? bits_of(test_uniform(&seed, -1, 1))
                    : type == BL_MEM ? handle++
                                     : test_random(&seed) % (type == BL_BOOL ? 2 : 7);
    }
    return s;
}

typedef struct request {
    bl_func **out;
    bl_module *module;
    mode mode;
    const bl_func *func;
    const bool *active;
} request;

static void differentiate(void *argument) {
    const request *r = argument;
    char name[32];
    snprintf(name, sizeof name, "d%u", r->module->funcs.count);
    *r->out = (r->mode == FORWARD ? bl_forward : bl_reverse)(r->module, name, r->func, r->active);
}

bl_status try_derive(bl_func **out, bl_module *module, mode m, const bl_func *func, const bool *active) {
    return bl_protect(differentiate, &(request){out, module, m, func, active});
}

bl_func *derive(bl_module *module, mode m, const bl_func *func, const bool *active) {
    bl_func *out = NULL;
    uint32_t first = module->funcs.count;
    CHECK_OK(try_derive(&out, module, m, func, active));
    for (uint32_t i = first; i < module->funcs.count; i++)
        CHECK_OK(bl_func_verify(module->funcs.items[i], "differentiation"));
    return out;
}

static void run_passes(void *func) { bl_optimise(func); }

void optimise(bl_func *func) {
    CHECK_OK(bl_protect(run_passes, func));
    CHECK_OK(bl_func_verify(func, "optimising"));
}

subject derived(const subject *s, mode m) {
    subject d = *s;
    d.func = derive(s->module, m, s->func, s->active);
    d.duals = 0;
    d.offset = 2 * s->offset;
    d.seed = test_random(&(uint64_t){s->seed + m}) % 1000000;
    bl_signature signature = d.func->signature;
    CHECK(signature.param_count <= MAX_VALUES && signature.result_count <= MAX_VALUES);
    uint64_t state = ~d.seed;
    for (uint32_t i = s->func->signature.param_count, mem = 0; i < signature.param_count; i++) {
        d.active[i] = true;
        d.args[i] = bits_of(test_uniform(&state, -1, 1));
        if (signature.params[i] != BL_MEM) continue;
        while (!s->active[mem] || signature.params[mem] != BL_MEM) mem++;
        d.args[i] = s->args[mem++] + s->offset;
    }
    return d;
}

void run(outcome *out, const bl_func *func, const uint64_t *args) {
    bl_span spans[BUFFER_COUNT] = {0};
    for (uint32_t h = 1; h < BUFFER_COUNT; h++) spans[h] = (bl_span){out->buffers[h], sizeof out->buffers[h]};
    bl_launch launch = {.buffers = spans, .buffer_count = BUFFER_COUNT};
    CHECK_OK(bl_interpret(out->results, func, args, &launch));
    CHECK_OK(bl_launch_check(&launch));
    for (uint32_t t = 0; t < BL_TAPE_COUNT; t++) CHECK(launch.tapes[t].next == launch.tapes[t].start);
    bl_launch_clear(&launch);
}

/* A number for each float that goes in or comes out, and zero for the rest. */
typedef struct vector {
    double values[MAX_VALUES], buffers[BUFFER_COUNT][BUFFER_LENGTH];
} vector;

typedef struct trial {
    const subject *s;
    uint32_t buffers; /* a bit for each that is active */
    outcome start, plain;
    vector direction, weights;
} trial;

static void trial_new(trial *t, const subject *s) {
    *t = (trial){.s = s, .buffers = s->duals};
    bl_signature signature = s->func->signature;
    uint64_t state = s->seed + 1;
    for (uint32_t i = 0; i < signature.param_count; i++) {
        if (s->active[i] && signature.params[i] == BL_MEM) t->buffers |= 1U << s->args[i];
        else if (s->active[i]) t->direction.values[i] = test_uniform(&state, -1, 1);
    }
    for (uint32_t i = 0; i < signature.result_count; i++)
        if (signature.results[i] == BL_F64) t->weights.values[i] = test_uniform(&state, -1, 1);
    for (uint32_t h = 0; h < s->offset; h++)
        for (uint32_t i = 0; i < BUFFER_LENGTH; i++) {
            t->start.buffers[h][i] = test_uniform(&state, -1, 1);
            if (!(t->buffers >> h & 1)) continue;
            t->direction.buffers[h][i] = test_uniform(&state, -1, 1);
            t->weights.buffers[h][i] = test_uniform(&state, -1, 1);
        }
    t->plain = t->start;
    run(&t->plain, s->func, s->args);
}

static double dot_buffers(const trial *t, const vector *v, const outcome *out, uint32_t offset) {
    double sum = 0;
    for (uint32_t h = 0; h < t->s->offset; h++)
        for (uint32_t i = 0; t->buffers >> h & 1 && i < BUFFER_LENGTH; i++)
            sum += v->buffers[h][i] * out->buffers[h + offset][i];
    return sum;
}

static double weighted_output(const trial *t, double step) {
    const subject *s = t->s;
    outcome out = t->start;
    uint64_t args[MAX_VALUES];
    for (uint32_t i = 0; i < MAX_VALUES; i++)
        args[i] = t->direction.values[i] != 0 ? bits_of(number_of(s->args[i]) + step * t->direction.values[i])
                                              : s->args[i];
    for (uint32_t h = 0; h < s->offset; h++)
        for (uint32_t i = 0; i < BUFFER_LENGTH; i++) out.buffers[h][i] += step * t->direction.buffers[h][i];
    run(&out, s->func, args);
    double sum = dot_buffers(t, &t->weights, &out, 0);
    for (uint32_t i = 0; i < MAX_VALUES; i++)
        if (t->weights.values[i] != 0) sum += t->weights.values[i] * number_of(out.results[i]);
    return sum;
}

static void check_primal(const trial *t, const outcome *out) {
    size_t results = t->s->func->signature.result_count * sizeof(uint64_t);
    const void *left = out->buffers, *right = t->plain.buffers;
    if (memcmp(out->results, t->plain.results, results) != 0 ||
        memcmp(left, right, t->s->offset * sizeof out->buffers[0]) != 0)
        FAIL("seed %" PRIu64 ": the derivative of %s changes its value", t->s->seed, t->s->func->name);
}

/* weights · Jacobian · direction: forward mode is given the direction, and reverse mode the weights. */
static double differentiated_output(const trial *t, const subject *d, mode m) {
    const vector *given = m == FORWARD ? &t->direction : &t->weights;
    const vector *other = m == FORWARD ? &t->weights : &t->direction;
    bl_signature primal = t->s->func->signature, derivative = d->func->signature;
    outcome out = t->start;
    uint64_t args[MAX_VALUES];
    memcpy(args, d->args, sizeof args);
    for (uint32_t i = primal.param_count, k = 0; i < derivative.param_count; i++) {
        if (derivative.params[i] == BL_MEM) continue;
        while (given->values[k] == 0) k++;
        args[i] = bits_of(given->values[k++]);
    }
    memcpy(out.buffers[t->s->offset], given->buffers, t->s->offset * sizeof out.buffers[0]);
    run(&out, d->func, args);
    check_primal(t, &out);
    double sum = dot_buffers(t, other, &out, t->s->offset);
    for (uint32_t i = primal.result_count, k = 0; i < derivative.result_count; i++) {
        while (other->values[k] == 0) k++;
        sum += other->values[k++] * number_of(out.results[i]);
    }
    return sum;
}

static void check_close(const subject *s, const char *what, double got, double wanted, double tolerance) {
    if (!(fabs(got - wanted) <= tolerance * (1 + fabs(wanted))))
        FAIL("seed %" PRIu64 ", %s: %s gives %.15g, not %.15g", s->seed, s->func->name, what, got, wanted);
}

double check_derivatives(const subject *s, int order) {
    const double step = 1e-5;
    trial t;
    trial_new(&t, s);
    double difference = (weighted_output(&t, step) - weighted_output(&t, -step)) / (2 * step), value[2];
    for (mode m = FORWARD; m <= REVERSE; m++) {
        subject d = derived(s, m);
        value[m] = differentiated_output(&t, &d, m);
        check_close(s, m == FORWARD ? "forward mode" : "reverse mode", value[m], difference, 1e-6);
        if (order > 1) check_derivatives(&d, order - 1);
        optimise(d.func);
        check_close(s, "optimising", differentiated_output(&t, &d, m), value[m], 0);
    }
    check_close(s, "reverse against forward mode", value[REVERSE], value[FORWARD], 1e-12);
    return difference;
}

size_t count_ops(const bl_region *region, bl_op op) {
    size_t count = 0;
    BL_EACH_INST (inst, region) {
        count += inst->op == op;
        for (uint32_t i = 0; i < inst->region_count; i++) count += count_ops(inst->regions[i], op);
    }
    return count;
}

const bl_inst *find_op(const bl_region *region, bl_op op) {
    BL_EACH_INST (inst, region) {
        if (inst->op == op) return inst;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (count_ops(inst->regions[i], op)) return find_op(inst->regions[i], op);
    }
    FAIL("there is no %s", bl_ops[op].name);
}
