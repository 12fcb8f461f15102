/* Sorting on the card. Elements become unsigned keys that rise in the wanted order. In a short block each
 * thread counts the keys that go before its own. Long ones have a radix sort from the lowest digit up, in
 * which a thread takes a run of keys and counts their digits in two registers. */
#include "array/across/card_kernel.h"

enum { SHORT_BLOCK = 128, RUN = 32, DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS, COUNT_BITS = 8 };

enum { KEYS, ORDER, NEXT_KEYS, NEXT_ORDER, TABLE };          /* the buffers */
enum { SIZE, BLOCK, RUNS, SHIFT, DESCENDING, NUMBER_COUNT }; /* the numbers */

static bl_type integer_of(bl_type type) {
    return bl_is_float(type) ? type - BL_F16 + BL_I16 : BL_MAX(type, BL_I8);
}

/* --- Keys, and the short blocks --- */

/* A float's key is its signed magnitude, counted from the middle of the range. All NaNs have the greatest. */
static bl_value key_of(bl_builder *b, const bl_card_form *f, bl_value bits) {
    bl_type type = bits->type;
    uint64_t sign = 1ULL << (bl_type_bits(type) - 1);
    bl_value top = bl_constant(b, type, sign);
    if (!bl_is_float(f->in)) return f->is_signed ? BL_OP(b, xor, bits, top) : bits;
    bl_value infinity =
        bl_constant(b, type, bl_combiner_identity(BL_COMBINE_MIN, (bl_element){.type = f->in}));
    bl_value magnitude = BL_OP(b, and, bits, bl_constant(b, type, sign - 1));
    bl_value key = BL_OP(b, select, BL_OP(b, ult, bits, top), BL_OP(b, iadd, top, magnitude),
                         BL_OP(b, isub, top, magnitude));
    return BL_OP(b, select, BL_OP(b, ult, infinity, magnitude), bl_constant(b, type, UINT64_MAX), key);
}

/* The elements are in the place of the keys. */
static void build_keys(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    bl_value on = bl_bool(b, true),
             key = key_of(b, f, bl_card_load(b, integer_of(f->in), KEYS, params[0], on));
    bl_value flipped = BL_OP(b, xor, key, bl_constant(b, key->type, UINT64_MAX));
    key = BL_OP(b, select, bl_is_set(b, params[1 + DESCENDING]), flipped, key);
    bl_card_store(b, NEXT_KEYS, params[0], on, bl_cast(b, BL_OP_uconvert, f->wide, key));
    bl_card_store(b, NEXT_ORDER, params[0], on, params[0]);
}

static void build_ranks(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    const bl_value *n = params + 1;
    bl_value own = params[0], on = bl_bool(b, true), key = bl_card_load(b, f->wide, KEYS, own, on);
    bl_value first = BL_OP(b, isub, own, BL_OP(b, urem, own, n[BLOCK]));
    bl_value end = bl_lesser(b, n[SIZE], BL_OP(b, iadd, first, n[BLOCK]));
    bl_card_loop loop = bl_card_open_loop(b, first, end, bl_i32(b, 1), BL_VALUES(first));
    bl_value other = bl_card_load(b, f->wide, KEYS, loop.index, loop.on);
    bl_value wins_tie = BL_OP(b, and, BL_OP(b, ieq, other, key), BL_OP(b, ult, loop.index, own));
    bl_value before = bl_cast(b, BL_OP_uconvert, BL_I32, BL_OP(b, or, BL_OP(b, ult, other, key), wins_tie));
    bl_value place = bl_card_close_loop(b, &loop, BL_VALUES(BL_OP(b, iadd, loop.state[0], before)))[0];
    bl_card_store(b, NEXT_ORDER, place, on, own);
}

/* The elements are in the place of the keys. */
static void build_gather(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    bl_value on = bl_bool(b, true), index = bl_card_load(b, BL_I32, ORDER, params[0], on);
    bl_card_store(b, NEXT_KEYS, params[0], on, bl_card_load(b, f->in, KEYS, index, on));
}

/* --- One digit --- */

/* The table is [block][digit][run], so its running sum gives each run the places of its keys. */
typedef struct run {
    bl_value column, stride; /* in the table */
    bl_card_loop loop;       /* its state is the counts of the lower digits and of the upper */
    bl_value key, digit;
} run;

static run open_run(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    const bl_value *n = params + 1;
    bl_value block = BL_OP(b, udiv, params[0], n[RUNS]), number = BL_OP(b, urem, params[0], n[RUNS]);
    bl_value start = BL_OP(b, imul, block, n[BLOCK]), first = bl_times_plus(b, number, bl_i32(b, RUN), start);
    bl_value end = bl_lesser(b, n[SIZE], BL_OP(b, iadd, start, n[BLOCK])), none = bl_zero(b, BL_I64);
    run r = {bl_times_plus(b, block, BL_OP(b, imul, n[RUNS], bl_i32(b, DIGITS)), number), .stride = n[RUNS]};
    end = bl_lesser(b, end, BL_OP(b, iadd, first, bl_i32(b, RUN)));
    r.loop = bl_card_open_loop(b, first, end, bl_i32(b, 1), BL_VALUES(none, none));
    r.key = bl_card_load(b, f->wide, KEYS, r.loop.index, r.loop.on);
    bl_value shifted = BL_OP(b, lshr, r.key, bl_cast(b, BL_OP_uconvert, f->wide, n[SHIFT]));
    r.digit = BL_OP(b, and, bl_cast(b, BL_OP_uconvert, BL_I32, shifted), bl_i32(b, DIGITS - 1));
    return r;
}

static bl_value is_upper(bl_builder *b, bl_value digit) {
    return BL_OP(b, ule, bl_i32(b, DIGITS / 2), digit);
}

/* A shift counts modulo 64, so this serves in either register. */
static bl_value shift_for(bl_builder *b, bl_value digit) {
    return bl_cast(b, BL_OP_uconvert, BL_I64, BL_OP(b, imul, digit, bl_i32(b, COUNT_BITS)));
}

static bl_value count_of(bl_builder *b, const bl_value *counts, bl_value digit) {
    bl_value shifted =
        BL_OP(b, lshr, BL_OP(b, select, is_upper(b, digit), counts[1], counts[0]), shift_for(b, digit));
    return BL_OP(b, and, bl_cast(b, BL_OP_uconvert, BL_I32, shifted), bl_i32(b, (1 << COUNT_BITS) - 1));
}

static bl_value *close_run(bl_builder *b, const run *r) {
    bl_value one = BL_OP(b, shl, bl_constant(b, BL_I64, 1), shift_for(b, r->digit)),
             none = bl_zero(b, BL_I64);
    bl_value upper = is_upper(b, r->digit), *counts = r->loop.state;
    bl_value low = BL_OP(b, iadd, counts[0], BL_OP(b, select, upper, none, one));
    bl_value high = BL_OP(b, iadd, counts[1], BL_OP(b, select, upper, one, none));
    return bl_card_close_loop(b, &r->loop, BL_VALUES(low, high));
}

static void build_count(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    run r = open_run(b, f, params);
    const bl_value *counts = close_run(b, &r);
    for (uint32_t k = 0; k < DIGITS; k++) {
        bl_value digit = bl_i32(b, k), index = bl_times_plus(b, digit, r.stride, r.column);
        bl_card_store(b, TABLE, index, bl_bool(b, true), count_of(b, counts, digit));
    }
}

static void build_move(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    run r = open_run(b, f, params);
    bl_value on = r.loop.on,
             start = bl_card_load(b, BL_I32, TABLE, bl_times_plus(b, r.digit, r.stride, r.column), on);
    bl_value place = BL_OP(b, iadd, start, count_of(b, r.loop.state, r.digit));
    bl_card_store(b, NEXT_KEYS, place, on, r.key);
    bl_card_store(b, NEXT_ORDER, place, on, bl_card_load(b, BL_I32, ORDER, r.loop.index, on));
    close_run(b, &r);
}

static const bl_card_kernel keys_kernel = {"sort_keys", NUMBER_COUNT, build_keys},
                            ranks_kernel = {"sort_ranks", NUMBER_COUNT, build_ranks},
                            gather_kernel = {"sort_gather", NUMBER_COUNT, build_gather},
                            count_kernel = {"sort_count", NUMBER_COUNT, build_count},
                            move_kernel = {"sort_move", NUMBER_COUNT, build_move};

/* --- The launches --- */

typedef struct sorter {
    bl_context *context;
    bl_element element;
    bl_type key;
    size_t size, block;
    bool descending;
    bl_span in, sorted, order;
    bl_span own_order, keys, next_keys, next_order, counts, places; /* scratch */
} sorter;

static bl_card_launch launch_of(const sorter *s, bl_card_form form) {
    size_t runs = bl_divide_up(s->block, RUN);
    return (bl_card_launch){
        form, s->size,
        .numbers = {[SIZE] = s->size, [BLOCK] = s->block, [RUNS] = runs, [DESCENDING] = s->descending}};
}

/* Runs a kernel on each element. */
static bl_status map(const sorter *s, bl_card_form form, bl_span from, bl_span to) {
    bl_card_launch launch = launch_of(s, form);
    launch.buffers[KEYS] = from;
    launch.buffers[NEXT_KEYS] = to;
    launch.buffers[form.kernel == &gather_kernel ? ORDER : NEXT_ORDER] = s->order;
    return bl_card_run(s->context, &launch);
}

static bl_status sort_by_digit(const sorter *s, bl_card_launch launch) {
    size_t cells = launch.size * DIGITS;
    launch.form.kernel = &count_kernel;
    launch.buffers[TABLE] = s->counts;
    BL_TRY(bl_card_run(s->context, &launch));
    BL_TRY(bl_card_scan(s->places.data, s->context, BL_COMBINE_ADD, (bl_element){.type = BL_I32},
                        s->counts.data, bl_flat_blocks(cells, cells), BL_SCAN_EXCLUSIVE));
    launch.form.kernel = &move_kernel;
    launch.buffers[TABLE] = s->places;
    return bl_card_run(s->context, &launch);
}

/* A key has an even number of digits, so the order ends where it began. */
static bl_status sort_by_digits(sorter *s) {
    bl_card_launch launch = launch_of(s, (bl_card_form){.wide = s->key});
    launch.size = bl_divide_up(s->size, s->block) * launch.numbers[RUNS];
    BL_TRY(bl_card_scratch(&s->next_keys, s->key, s->size));
    BL_TRY(bl_card_scratch(&s->next_order, BL_I32, s->size));
    BL_TRY(bl_card_scratch(&s->counts, BL_I32, launch.size * DIGITS));
    BL_TRY(bl_card_scratch(&s->places, BL_I32, launch.size * DIGITS));
    for (uint32_t shift = 0; shift < 8 * bl_type_size(s->element.type); shift += DIGIT_BITS) {
        bool back = shift / DIGIT_BITS % 2;
        launch.buffers[back ? NEXT_KEYS : KEYS] = s->keys;
        launch.buffers[back ? KEYS : NEXT_KEYS] = s->next_keys;
        launch.buffers[back ? NEXT_ORDER : ORDER] = s->order;
        launch.buffers[back ? ORDER : NEXT_ORDER] = s->next_order;
        launch.numbers[SHIFT] = shift;
        BL_TRY(sort_by_digit(s, launch));
    }
    return BL_OK;
}

static bl_status sort(sorter *s) {
    bl_type type = s->element.type;
    if (!s->order.data) {
        BL_TRY(bl_card_scratch(&s->own_order, BL_I32, s->size));
        s->order = s->own_order;
    }
    BL_TRY(bl_card_scratch(&s->keys, s->key, s->size));
    BL_TRY(map(s, (bl_card_form){&keys_kernel, type, s->key, .is_signed = s->element.is_signed}, s->in,
               s->keys));
    if (s->block > SHORT_BLOCK) BL_TRY(sort_by_digits(s));
    else BL_TRY(map(s, (bl_card_form){&ranks_kernel, .wide = s->key}, s->keys, (bl_span){0}));
    return s->sorted.data ? map(s, (bl_card_form){&gather_kernel, .in = integer_of(type)}, s->in, s->sorted)
                          : BL_OK;
}

bl_status bl_card_sort(void *sorted, uint32_t *order, bl_context *context, bl_element element, const void *in,
                       size_t size, size_t block, bool descending) {
    if (block == 0) return bl_fail(BL_INVALID, "the size of a block must be at least 1");
    if (size == 0) return BL_OK;
    sorter s = {context,
                element,
                BL_MAX(integer_of(element.type), BL_I32),
                size,
                BL_MIN(block, size),
                descending,
                .in = bl_card_span(in, element.type, size),
                .sorted = bl_card_span(sorted, element.type, size),
                .order = bl_card_span(order, BL_I32, size)};
    bl_status status = sort(&s);
    const bl_span scratch[] = {s.own_order, s.keys, s.next_keys, s.next_order, s.counts, s.places};
    for (size_t i = 0; i < BL_COUNT(scratch); i++) bl_card_free(scratch[i]);
    return status;
}
