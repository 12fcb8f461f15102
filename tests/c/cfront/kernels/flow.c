#include "kernel.h"

KERNEL(short_circuits) {
    if ((x[0] > 0 && x[n[0]] < 1) || (n[1] > 7 && x[n[2]] > x[n[3]])) out[0] = x[1];
    else out[1] = x[2] > 0 ? x[3] / x[4] : x[5];
    bits[0] = n[4] > 3 || x[n[5]] > 0;
}

static float first_above(const float *x, int32_t count, float limit) {
    for (int32_t i = 0; i < count; i++)
        if (x[i] > limit) return x[i] - limit;
    return -1;
}

KERNEL(early_returns) {
    out[0] = first_above(x, n[0], 2) + first_above(x + 16, n[1], 3);
    if (out[0] < 0) return;
    out[1] = first_above(x + 32, 4, x[0]);
}

KERNEL(nested_loops) {
    float sum = 0, last = 0;
    for (int32_t i = 0; i < n[0]; i++) {
        if (x[i] < -3) continue;
        int32_t j = 0;
        while (j < n[i]) {
            last = x[i + j] * x[j];
            j++;
            if (last > 13) goto done;
            if (last > 9) break;
            if (last < -14) return;
            if (last < 0) continue;
            do sum += last /= 2;
            while (last > 1);
        }
        out[i] = sum + (float)j;
    }
    out[20] = last;
done:
    out[21] = sum;
}

KERNEL(swapped_variables) {
    float a = x[0], b = x[1], c = x[2];
    for (int32_t i = 0; i < n[0]; i++) {
        float t = a;
        a = b, b = c, c = t;
    }
    for (int32_t i = 0; i < 5; i++) {
        float t = a;
        a = b + x[i], b = t;
    }
    out[0] = a, out[1] = b, out[2] = c;
}

KERNEL(flags) {
    bool seen = false, odd = n[0] & 1;
    int32_t i = 0, side = 0;
    for (bool done = false; !done; i++) {
        switch (n[i] % 5) {
        case 0:
        case 3: break;
        case 1: seen |= (x[i] > 0) & odd; break;
        default: odd ^= seen, side = x[i] > 1 ? 1 : side ^ 1;
        }
        bits[i] = (uint32_t)(seen + 2 * odd + 4 * side);
        done = (i == 30) | (seen & (x[i] > 3));
    }
}

KERNEL(switches) {
    float v = x[0];
    switch (n[0]) {
    case 3: v += x[1]; break;
    case 4: v *= x[2]; break;
    case 2: out[1] = v; break;
    default: v = -v;
    }
    switch (n[1] * 100 - 500) {
    case -500:
    case 0: v += 1; __attribute__((fallthrough));
    case 700: out[2] = v; break;
    case 900: return;
    case 1000: v = x[n[2]];
    }
    switch ((int64_t)n[2] << 32) {
    case 0: out[3] = 1; break;
    case 1LL << 32: out[4] = 2; break;
    case 2LL << 32: out[5] = 3; break;
    }
    out[0] = v;
}

KERNEL(switch_in_loop) {
    uint32_t state = 0;
    for (int32_t i = 0; i < 30; i++) {
        switch (n[i] % 6) {
        case 0: continue;
        case 1: state += 3; break;
        case 2: state *= 5; break;
        case 3:
            if (state > 200) goto out;
            break;
        default: bits[i] = state;
        }
        state ^= 1;
    }
    state = ~state;
out:
    bits[40] = state;
}

KERNEL(two_entries) {
    int32_t left = n[1];
    float v = x[0];
    if (n[0] & 1) goto second;
first:
    v = v * 0.5f + x[left];
    out[left] = v;
second:
    v -= 1;
    bits[left] += 1;
    if (--left > 0) goto first;
    out[20] = v;
}

/* A switch that jumps into the middle of a loop. */
KERNEL(unrolled_copy) {
    int32_t count = n[0] + 1, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0:
        do {
            *out++ = *x++;
            __attribute__((fallthrough));
        case 2: *out++ = *x++ + 1; __attribute__((fallthrough));
        case 1: *out++ = *x++ + 2;
        } while (--rounds > 0);
    }
}

KERNEL(leaving_with_work) {
    vec3 light = 0, weight = 1;
    for (int32_t depth = 0;; depth++) {
        if (x[depth] > 3) {
            for (int32_t k = 0; k < n[depth]; k++) light += weight * x[k];
            break;
        }
        weight *= (vec3){x[depth], x[depth + 1], 0.5f};
        if (depth == n[0]) {
            out[3] = weight.y;
            if (n[1] > 11) return;
            break;
        }
        light += weight;
    }
    out[0] = light.x, out[1] = light.y, out[2] = light.z;
}
