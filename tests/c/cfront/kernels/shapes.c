/* Functions whose regions shapes.c checks. */
#include "kernel.h"

bool ask(int32_t question);
float measure(int32_t which);
void trace(void);

static float two_ways(int32_t i) {
    if (ask(i) && ask(i + 1)) return measure(i);
    return 0;
}

vec3 walk(vec3 weight) {
    vec3 light = 0;
    for (int32_t depth = 0;; depth++) {
        light += weight * two_ways(depth);
        trace();
        if (ask(2)) {
            light += weight * measure(3);
            break;
        }
        weight *= measure(4);
        if (ask(5)) break;
    }
    return light;
}

void counted(void) {
    for (int32_t i = 0; i < 100; i++) trace();
}

float flagged(float x) {
    for (bool alive = true, bright = false; alive;) {
        trace();
        bright |= (x > 1) & !ask(0);
        x += bright ? 0.5f : 2;
        alive = ask(1) | (x < 0);
    }
    return x;
}

float found_inside(void) {
    float last;
    do last = measure(0);
    while (ask(1));
    return last;
}

void declared_inside(void) {
    do {
        float value;
        bool has_value = ask(0);
        if (has_value) value = measure(0);
        trace();
        if (has_value) measure((int32_t)value);
    } while (ask(1));
}

float summed(const float *p, const float *end) {
    float sum = 0;
    while (p < end) sum += *p++;
    return sum;
}

void shared_tail(void) {
    if (ask(0) || (ask(1) && ask(2))) trace();
    else measure(0);
}

void dispatch(int32_t kind) {
    switch (kind) {
    case 0: measure(0); break;
    case 1: ask(1); break;
    case 2: trace(); break;
    }
}
