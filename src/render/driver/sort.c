/* A counting sort in place, which leaves an entry alone if it is already among its kind. */
#include "render/driver/sort.h"

/* Any further classes share keys. */
enum { KEYS = 16, MISS = KEYS - 1 };

static void swap(bl_columns queue, uint32_t i, uint32_t j) {
    uint32_t *restrict a = queue.words + i, *restrict b = queue.words + j;
#pragma unroll 4
    for (size_t at = 0; at < (size_t)queue.count * queue.stride; at += queue.stride) {
        uint32_t kept = a[at];
        a[at] = b[at];
        b[at] = kept;
    }
}

void bl_sort_by_material(bl_columns queue, uint32_t count, const uint32_t *met, bl_span bodies) {
    const bl_body *rows = bodies.data;
    uint8_t keys[BL_LARGEST_QUEUE];
    uint32_t next[KEYS], ends[KEYS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = met[i] < bodies.size / sizeof *rows ? rows[met[i]].bsdf.key % MISS : MISS;
        ends[keys[i]]++;
    }
    for (uint32_t key = 0, start = 0; key < KEYS; start = ends[key++]) next[key] = start, ends[key] += start;
    for (uint32_t key = 0; key < KEYS; key++)
        for (uint32_t i = next[key]; i < ends[key]; i++)
            while (keys[i] != key) {
                uint8_t own = keys[i];
                while (keys[next[own]] == own) next[own]++;
                swap(queue, i, next[own]);
                keys[i] = keys[next[own]];
                keys[next[own]++] = own;
            }
}
