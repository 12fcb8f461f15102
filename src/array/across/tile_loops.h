/* For tile.c, which includes it once for each type T, with WIDE for its wide type and F to name functions. */

INLINE WIDE F(combine)(bl_combiner combiner, WIDE a, WIDE b) {
    switch (combiner) {
    case BL_COMBINE_ADD: return a + b;
    case BL_COMBINE_MIN: return b < a ? b : a;
    case BL_COMBINE_MAX: return b > a ? b : a;
#ifdef INTEGER
    case BL_COMBINE_AND: return a & b;
    case BL_COMBINE_OR: return a | b;
    default:
        return (WIDE)(1U * a * b); /* narrow operands would be promoted to int, which must not overflow */
#else
    default: return a * b;
#endif
    }
}

/* Flipping their top bit orders signed integers as unsigned ones. */
INLINE WIDE F(flip)(bl_combiner combiner, bool is_signed, WIDE x) {
#ifdef INTEGER
    bool ordered = combiner == BL_COMBINE_MIN || combiner == BL_COMBINE_MAX;
    return x ^ (WIDE)((WIDE)(ordered && is_signed) << (8 * sizeof x - 1));
#else
    (void)combiner, (void)is_signed;
    return x;
#endif
}

INLINE WIDE F(identity)(bl_combiner combiner) {
    if (combiner == BL_COMBINE_MUL) return 1;
#ifdef INTEGER
    return combiner == BL_COMBINE_MIN || combiner == BL_COMBINE_AND ? (WIDE)-1 : 0;
#else
    return combiner == BL_COMBINE_MIN ? INFINITY : combiner == BL_COMBINE_MAX ? -INFINITY : 0;
#endif
}

#define FLIP(x) F(flip)(combiner, t.element.is_signed, (WIDE)(x))

/* The lanes fix the order of the operations, so that clang may vectorise them. */
INLINE WIDE F(fold)(bl_combiner combiner, bl_tile t, const T *in, size_t count) {
    WIDE total = F(identity)(combiner);
    size_t i = 0;
    if (count >= LANES) {
        WIDE lanes[LANES];
        EACH_LANE(k) lanes[k] = total;
        for (; i + LANES <= count; i += LANES)
            EACH_LANE(k) lanes[k] = F(combine)(combiner, lanes[k], FLIP(in[i + k]));
        EACH_LANE(k) total = F(combine)(combiner, total, lanes[k]);
    }
    SCALAR_LOOP for (; i < count; i++) total = F(combine)(combiner, total, FLIP(in[i]));
    return total;
}

/* With a constant `block`, clang vectorises across the blocks. */
INLINE void F(add_short_blocks)(T *restrict out, const T *restrict in, size_t count, size_t block) {
    for (size_t i = 0; i < count; i++) {
        WIDE total = 0;
        for (size_t k = 0; k < block; k++) total += in[i * block + k];
        out[i] = (T)total;
    }
}

INLINE void F(reduce_flat)(bl_combiner combiner, bl_tile t) {
    if (combiner == BL_COMBINE_ADD && t.rows % t.block == 0 && !t.partial) {
        switch (t.block) {
        case 2: F(add_short_blocks)(t.out, t.in, t.rows / 2, 2); return;
        case 3: F(add_short_blocks)(t.out, t.in, t.rows / 3, 3); return;
        case 4: F(add_short_blocks)(t.out, t.in, t.rows / 4, 4); return;
        }
    }
    T *out = t.out;
    for (size_t first = 0; first < t.rows; first += t.block) {
        WIDE total = FLIP(F(fold)(combiner, t, (const T *)t.in + first, BL_MIN(t.block, t.rows - first)));
        if (t.partial) *(WIDE *)t.partial = total;
        else *out++ = (T)total;
    }
}

INLINE void F(reduce_columns)(bl_combiner combiner, bl_tile t, size_t columns, WIDE *totals) {
    for (size_t row = 0, block = 0; row < t.rows; block++) {
        for (size_t k = 0; k < columns; k++) totals[k] = F(identity)(combiner);
        for (size_t end = BL_MIN(row + t.block, t.rows); row < end; row++) {
            const T *in = (const T *)t.in + row * t.stride;
            for (size_t k = 0; k < columns; k++) totals[k] = F(combine)(combiner, totals[k], FLIP(in[k]));
        }
        for (size_t k = 0; k < columns; k++) {
            if (t.partial) ((WIDE *)t.partial)[k] = FLIP(totals[k]);
            else ((T *)t.out)[block * t.stride + k] = (T)FLIP(totals[k]);
        }
    }
}

INLINE void F(scan)(bl_combiner combiner, bl_tile t, size_t columns, WIDE *totals) {
    const T *restrict in = t.in;
    T *restrict out = t.out;
    bool exclusive = t.flags & BL_SCAN_EXCLUSIVE, reverse = t.flags & BL_SCAN_REVERSE;
    size_t step = reverse ? -t.stride : t.stride;
    for (size_t first = 0; first < t.rows; first += t.block) {
        size_t count = BL_MIN(t.block, t.rows - first), at = (reverse ? first + count - 1 : first) * t.stride;
        for (size_t k = 0; k < columns; k++)
            totals[k] = t.partial ? FLIP(((const WIDE *)t.partial)[k]) : F(identity)(combiner);
        for (; count; count--, at += step) {
            for (size_t k = 0; k < columns; k++) {
                WIDE before = totals[k];
                totals[k] = F(combine)(combiner, before, FLIP(in[at + k]));
                out[at + k] = (T)FLIP(exclusive ? before : totals[k]);
            }
        }
    }
}

/* A constant number of columns, as an image's channels are, keeps the totals in registers. */
INLINE void F(run_with)(bl_combiner combiner, bl_tile t) {
    WIDE few[4], totals[BL_TILE_COLUMNS];
    if (t.scan && t.columns == 1) F(scan)(combiner, t, 1, few);
    else if (t.scan) F(scan)(combiner, t, t.columns, totals);
    else if (t.stride == 1) F(reduce_flat)(combiner, t);
    else if (combiner == BL_COMBINE_ADD && t.columns == 3) F(reduce_columns)(combiner, t, 3, few);
    else if (combiner == BL_COMBINE_ADD && t.columns == 4) F(reduce_columns)(combiner, t, 4, few);
    else F(reduce_columns)(combiner, t, t.columns, totals);
}

FOR_EACH_ISA static void F(run)(const bl_tile *t) {
    switch (t->combiner) {
    case BL_COMBINE_ADD: F(run_with)(BL_COMBINE_ADD, *t); break;
    case BL_COMBINE_MIN: F(run_with)(BL_COMBINE_MIN, *t); break;
    case BL_COMBINE_MAX: F(run_with)(BL_COMBINE_MAX, *t); break;
#ifdef INTEGER
    case BL_COMBINE_AND: F(run_with)(BL_COMBINE_AND, *t); break;
    case BL_COMBINE_OR: F(run_with)(BL_COMBINE_OR, *t); break;
#endif
    default: F(run_with)(BL_COMBINE_MUL, *t); break;
    }
}

#undef FLIP
#undef T
#undef F
