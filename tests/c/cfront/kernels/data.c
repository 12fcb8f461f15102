#include "kernel.h"

typedef struct point {
    vec3 p;
    bool valid;
    double weight;
    int16_t ids[3];
    struct {
        float u, v;
    } at;
} point;

static point make_point(const float *x, const int32_t *n) {
    return (point){{x[0], x[1], x[2]}, n[0] > 4, x[3], {(int16_t)n[1], -2, (int16_t)-n[2]}, {x[4], x[5]}};
}

static void write_point(float *out, uint32_t *bits, point p) {
    p.p.y += 1;
    for (int i = 0; i < 3; i++) out[i] = p.p[i], bits[i] = (uint32_t)p.ids[i];
    out[3] = (float)p.weight, out[4] = p.at.u - p.at.v, bits[3] = p.valid;
}

static void swap(point *a, point *b) {
    point t = *a;
    *a = *b;
    *b = t;
}

KERNEL(structs_by_value) {
    point a = make_point(x, n), b = make_point(x + 8, n + 8), none = {0};
    if (x[20] > 0) swap(&a, &b);
    write_point(out, bits, a.valid ? a : none);
    write_point(out + 8, bits + 8, a);
    write_point(out + 16, bits + 16, b);
}

KERNEL(vectors) {
    typedef int32_t ivec3 __attribute__((ext_vector_type(3)));
    vec3 a = {x[0], x[1], x[2]}, b = {x[3], x[4], x[5]};
    vec3 c = a.yzx * b.zxy - a.zxy * b.yzx;
    c.xz = -b.yy / 3;
    c[n[0] % 3] += a[n[1] % 3];
    c = __builtin_elementwise_max(__builtin_elementwise_abs(c), b);
    ivec3 mask = a < b, whole = __builtin_convertvector(c, ivec3);
    for (int i = 0; i < 3; i++) out[i] = c[i], bits[i] = (uint32_t)(mask[i] + 4 * whole[i]);
}

KERNEL(local_arrays) {
    float sorted[16], big[300] = {0};
    point points[4] = {0};
    for (int32_t i = 0; i <= n[0]; i++) {
        int32_t j = i;
        for (; j > 0 && sorted[j - 1] > x[i]; j--) sorted[j] = sorted[j - 1];
        sorted[j] = x[i];
        big[n[i] * 19] += x[i];
        points[n[i] % 4] = make_point(x + i, n + i);
    }
    for (int32_t i = 0; i <= n[0]; i++) out[i] = sorted[i] + big[n[i + 1] * 19];
    write_point(out + 20, bits, points[n[20] % 4]);
}

typedef struct pair {
    float value;
    uint32_t tag;
} pair;

typedef struct cursor {
    const pair *from;
    pair *to;
} cursor;

static void step(cursor *c) { *c->to++ = *c->from++; }

KERNEL(copies) {
    cursor c = {(const pair *)x + n[0], (pair *)out};
    for (int32_t i = 0; i < n[1] / 2; i++) step(&c);
    memcpy(out + 20, x + n[2], 5 * sizeof *x);
    memmove(out + 21, out + 20, 4 * sizeof *out);
    memset(bits, n[3], 3 * sizeof *bits);
    float big[400], copy[400];
    memset(big, 0x3f, sizeof big);
    big[n[4] * 20] = x[0];
    memcpy(copy, big, sizeof big);
    out[30] = copy[n[5] * 20];
}

KERNEL(pointers) {
    float a = 1, b = 2, local[4] = {0};
    float *either = n[0] > 7 ? &a : &b, *anywhere = n[1] > 7 ? out + 10 : local;
    *either += x[0];
    anywhere[n[2] % 4] = a - b;
    const float *p = x, *end = x + n[3], *best = NULL;
    for (; p < end; p++)
        if (!best || *p > *best) best = p;
    for (const float *q = x + 20; q != x + 20 - n[4]; q--) out[1] += *q;
    out[0] = best ? *best : local[n[5] % 4];
    bits[0] = best ? (uint32_t)(best - x) : 99;
}

KERNEL(pointers_in_memory) {
    const float *rows[3] = {x, x + 20, out + 8};
    out[9] = 5;
    out[0] = rows[n[0] % 3][1];
}

static const float weights[] = {0.1f, -2, 3.5f, 1e-20f, 7};
static const struct {
    uint8_t code;
    vec3 colour;
    float gains[2];
} rows[] = {{7, {1, 2, 3}, {4, 5}}, {200, {6, 7, 8}, {9, 10}}, {1, {0, 0, 0}, {0, -1}}};
static const int16_t sparse[100] = {[3] = -4, [15] = 9, [90] = 11};

static float sum_of(const float *values, int32_t count) {
    float sum = 0;
    for (const float *end = values + count; values < end; values++) sum += *values;
    return sum;
}

KERNEL(tables) {
    const float small[] = {2, 3, 5, 7};
    int32_t r = n[1] % 3;
    out[0] = weights[n[0] % 5] + (weights + 2)[n[2] % 5 - 2] * small[n[3] % 4];
    out[1] = rows[r].colour.z + rows[r].gains[n[4] & 1];
    const float *above = weights;
    while (*above < x[0]) above++;
    bits[1] = (uint32_t)(above - weights);
    out[2] = sum_of(weights + 1, n[5] % 5);
    bits[0] = rows[r].code + (uint32_t)sparse[n[6] * (n[7] % 7)] + (uint32_t)"backlight"[n[8] % 10];
}

typedef union wide {
    struct {
        uint8_t tag;
        uint64_t payload;
    } tagged;
    uint32_t words[4];
} wide;

static uint32_t word_of(wide w, int32_t i) { return w.words[i % 4]; }

KERNEL(unions_and_packing) {
    union {
        float f;
        uint32_t u;
    } pun = {x[0]};
    wide w = {.words = {1, pun.u, 3, 4}}, copy = w;
    bits[0] = word_of(copy, n[0]);
    struct __attribute__((packed)) odd {
        uint8_t tag;
        float value;
        uint16_t more;
    } *odd = (struct odd *)(bits + 4);
    odd[n[1]].value = x[1], odd[n[1]].more = 0x1234;
    out[0] = odd[n[2] & n[1]].value;
    struct {
        int32_t a : 5;
        uint32_t b : 11;
    } fields = {n[3] - 8, (uint32_t)n[4] * 100};
    fields.b += 7;
    bits[1] = (uint32_t)fields.a * fields.b;
}
