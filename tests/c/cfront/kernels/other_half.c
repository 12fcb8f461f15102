/* Defines what interface.c only declares. */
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

record outside(record r, bool flag) {
    r.valid = flag;
    r.parts[1] = r.parts[0];
    return r;
}
