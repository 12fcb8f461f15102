/* Functions whose signatures and builtins interface.c checks. */
#include "kernel.h"

typedef struct record {
    vec3 p;
    bool valid;
    struct {
        int16_t id;
        double weight;
    } parts[2];
    const float *data;
} record;

record outside(record r, bool flag) __asm__("other.half");
record pass_on(bool flag, record r, vec3 shift) __asm__("record.pass_on");

record pass_on(bool flag, record r, vec3 shift) {
    r.p += shift * r.data[1];
    r = outside(r, !flag);
    r.data++;
    return r;
}

typedef struct {
    uint8_t bytes[2];
    _Alignas(16) float value;
} spaced;

spaced respace(spaced s);
float use_spaced(float x) { return respace((spaced){{1, 2}, x}).value; }

typedef struct row {
    float a, b, c;
} row;

void copy_row(row *to, const row *from, int32_t i) { *to = from[i]; }
void move_row(row *to, const row *from) { *to = *from; }
void clear_row(row *to) { memset(to, 0, sizeof *to); }
void set_component(vec3 *v) { v->y = 1; }
float element(const float *data, int32_t i) { return data[i]; }
/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the fault is what is tested. */
float through_null(bool chosen, const float *data) { return *(chosen ? data : NULL); }

bool finds_local(float x) {
    float values[2] = {x, -x};
    const float *found = NULL;
    while (x-- > 0 && outside((record){0}, true).valid) found = values;
    return found && respace((spaced){.value = *found}).value > 0;
}

static float twice(float x) { return 2 * x; }
float exported_twice(float x) __asm__("twice");
float exported_twice(float x) { return twice(x); }

void *buffer(uint32_t handle, uint32_t flags) __asm__("bl.buffer");
int32_t size(const void *data, uint32_t each) __asm__("bl.size");
void accumulate(float *sum, vec3 value) __asm__("bl.accumulate.vec3");
int32_t fetch_add(int32_t *count, int32_t step) __asm__("bl.fetch_add");
vec3 detach(vec3 v) __asm__("bl.op.detach.vec3");
float mulz(float a, float b) __asm__("bl.op.mulz");
int32_t lanes_max(int32_t a) __asm__("bl.op.lanes_max");

int32_t use_builtins(uint32_t from, uint32_t to, uint32_t counter) {
    const row *rows = buffer(from, 1);
    vec3 v = {mulz(rows[1].a, INFINITY), rows[1].b, rows[1].c};
    accumulate((float *)buffer(to, 2) + 1, detach(v));
    return 100 * size(rows, sizeof *rows) + 10 * size(rows + 1, sizeof *rows) +
           lanes_max(fetch_add(buffer(counter, 0), 2));
}

float use_libm(float x, double y) {
    return sinf(x) + cosf(x) + tanf(x) + asinf(x) + acosf(x) + atanf(x) + atan2f(x, 2) + expf(x) + exp2f(x) +
           logf(x) + log2f(x) + powf(x, x) + tanhf(x) +
           (float)(sin(y) + cos(y) + tan(y) + asin(y) + acos(y) + atan(y) + atan2(y, 2) + exp(y) + exp2(y) +
                   log(y) + log2(y) + pow(y, y) + tanh(y));
}
