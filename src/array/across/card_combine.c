/* Reductions, scans and compression on the card. A thread takes a piece of a block, and the pieces' totals
 * form a smaller problem of the same kind.
 *
 * A reduction's pieces interleave, so that neighbouring threads read neighbouring elements. A scan's are
 * runs, each a few whole sectors of memory. */
#include "array/across/card_kernel.h"
#include "array/across/tile.h"

enum { REDUCED_AT_ONCE = 64, SCANNED_AT_ONCE = 16 };

enum { IN, OUT, STARTS };                                                             /* the buffers */
enum { LENGTH, INNER, BLOCK, BLOCKS, PIECES, LEAD, STEP, FLAGS, ROOM, NUMBER_COUNT }; /* the numbers */

/* --- The kernels --- */

/* Piece p of a block has the rows from p * LEAD on, STEP apart. Going in reverse, they count from its end. */
typedef struct piece {
    const bl_value *numbers;
    bl_value origin; /* the index of this thread's column in the block's first row */
    bl_value rows;   /* of the block */
    bl_value first, end;
} piece;

static bl_value has_flag(bl_builder *b, const piece *p, uint32_t flag) {
    return bl_is_set(b, BL_OP(b, and, p->numbers[FLAGS], bl_i32(b, flag)));
}

static piece find_piece(bl_builder *b, const bl_value *params, uint32_t most_rows) {
    const bl_value *n = params + 1;
    bl_value column = BL_OP(b, urem, params[0], n[INNER]), number = BL_OP(b, udiv, params[0], n[INNER]);
    bl_value block = BL_OP(b, udiv, number, n[PIECES]);
    bl_value start = BL_OP(b, imul, BL_OP(b, urem, block, n[BLOCKS]), n[BLOCK]);
    bl_value row = bl_times_plus(b, BL_OP(b, udiv, block, n[BLOCKS]), n[LENGTH], start);
    piece p = {n, .origin = bl_times_plus(b, row, n[INNER], column)};
    p.rows = bl_lesser(b, n[BLOCK], BL_OP(b, isub, n[LENGTH], start));
    p.first = BL_OP(b, imul, BL_OP(b, urem, number, n[PIECES]), n[LEAD]);
    p.end = bl_lesser(b, p.rows, bl_times_plus(b, n[STEP], bl_i32(b, most_rows), p.first));
    return p;
}

static bl_value index_of(bl_builder *b, const piece *p, bl_value row) {
    bl_value mirrored = BL_OP(b, isub, BL_OP(b, isub, p->rows, bl_i32(b, 1)), row);
    row = BL_OP(b, select, has_flag(b, p, BL_SCAN_REVERSE), mirrored, row);
    return bl_times_plus(b, row, p->numbers[INNER], p->origin);
}

static bl_type stored(bl_type type) { return type == BL_BOOL ? BL_I8 : type; }

static bl_value convert(bl_builder *b, bl_type type, bl_value x) {
    return bl_cast(b, bl_is_float(type) ? BL_OP_convert : BL_OP_uconvert, stored(type), x);
}

static bl_value load_wide(bl_builder *b, const bl_card_form *f, bl_value index, bl_value mask) {
    bl_value x = bl_card_load(b, stored(f->in), IN, index, mask);
    return convert(b, f->wide, f->in == BL_BOOL ? bl_is_set(b, x) : x);
}

static bl_value identity(bl_builder *b, const bl_card_form *f) {
    return bl_constant(b, stored(f->wide),
                       bl_combiner_identity(f->combiner, (bl_element){f->wide, f->is_signed}));
}

static bl_value combine(bl_builder *b, const bl_card_form *f, bl_value total, bl_value x) {
    bool floats = bl_is_float(f->wide);
    bl_op less = floats ? BL_OP_lt : f->is_signed ? BL_OP_slt : BL_OP_ult;
    switch (f->combiner) {
    case BL_COMBINE_ADD: return floats ? BL_OP(b, add, total, x) : BL_OP(b, iadd, total, x);
    case BL_COMBINE_MUL: return floats ? BL_OP(b, mul, total, x) : BL_OP(b, imul, total, x);
    case BL_COMBINE_MIN: return BL_OP(b, select, bl_apply(b, less, (bl_value[3]){x, total}), x, total);
    case BL_COMBINE_MAX: return BL_OP(b, select, bl_apply(b, less, (bl_value[3]){total, x}), x, total);
    case BL_COMBINE_AND: return BL_OP(b, and, total, x);
    default: return BL_OP(b, or, total, x);
    }
}

static void write_totals(bl_builder *b, const bl_card_form *f, const bl_value *params, uint32_t most_rows) {
    piece p = find_piece(b, params, most_rows);
    bl_card_loop loop = bl_card_open_loop(b, p.first, p.end, p.numbers[STEP], BL_VALUES(identity(b, f)));
    bl_value x = load_wide(b, f, index_of(b, &p, loop.index), loop.on);
    bl_value total = bl_card_close_loop(b, &loop, BL_VALUES(combine(b, f, loop.state[0], x)))[0];
    bl_card_store(b, OUT, params[0], bl_bool(b, true), convert(b, f->out, total));
}

static void build_reduce(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    write_totals(b, f, params, REDUCED_AT_ONCE);
}

static void build_runs(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    write_totals(b, f, params, SCANNED_AT_ONCE);
}

/* One row of a scan's piece. */
typedef struct step {
    piece piece;
    bl_card_loop loop;
    bl_value index, x, before, after;
} step;

static step open_scan(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    step s = {.piece = find_piece(b, params, SCANNED_AT_ONCE)};
    bl_value follows = bl_is_set(b, s.piece.first);
    bl_value start = bl_card_load(b, stored(f->wide), STARTS, params[0], follows);
    start = BL_OP(b, select, follows, start, identity(b, f));
    s.loop = bl_card_open_loop(b, s.piece.first, s.piece.end, bl_i32(b, 1), BL_VALUES(start));
    s.index = index_of(b, &s.piece, s.loop.index);
    s.x = load_wide(b, f, s.index, s.loop.on);
    s.before = s.loop.state[0];
    s.after = combine(b, f, s.before, s.x);
    return s;
}

static void build_scan(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    step s = open_scan(b, f, params);
    bl_value result = BL_OP(b, select, has_flag(b, &s.piece, BL_SCAN_EXCLUSIVE), s.before, s.after);
    bl_card_store(b, OUT, s.index, s.loop.on, convert(b, f->out, result));
    bl_card_close_loop(b, &s.loop, BL_VALUES(s.after));
}

static void build_compress(bl_builder *b, const bl_card_form *f, const bl_value *params) {
    step s = open_scan(b, f, params);
    bl_value fits = BL_OP(b, ult, s.before, s.piece.numbers[ROOM]);
    bl_card_store(b, OUT, s.before, BL_OP(b, and, bl_is_set(b, s.x), fits), s.index);
    bl_card_close_loop(b, &s.loop, BL_VALUES(s.after));
}

static const bl_card_kernel reduce_kernel = {"reduce", NUMBER_COUNT, build_reduce},
                            runs_kernel = {"runs", NUMBER_COUNT, build_runs},
                            scan_kernel = {"scan", NUMBER_COUNT, build_scan},
                            compress_kernel = {"compress", NUMBER_COUNT, build_compress};

/* --- The levels --- */

typedef struct problem {
    bl_card_form form;
    bl_span in, out;
    bl_blocks blocks;
    uint32_t flags;
} problem;

static size_t size_of(bl_blocks blocks) { return blocks.outer * blocks.length * blocks.inner; }

/* The shape of its pieces' totals. */
static bl_blocks pieces_of(const problem *p) {
    size_t count =
        bl_divide_up(p->blocks.block, p->form.kernel == &reduce_kernel ? REDUCED_AT_ONCE : SCANNED_AT_ONCE);
    return (bl_blocks){p->blocks.outer, bl_block_count(p->blocks) * count, p->blocks.inner, count};
}

static bl_status run_pieces(bl_context *context, const problem *p, bl_span starts) {
    bl_blocks b = p->blocks, pieces = pieces_of(p);
    bool interleaved = p->form.kernel == &reduce_kernel;
    bl_card_launch launch = {p->form, size_of(pieces),
                             .buffers = {[IN] = p->in, [OUT] = p->out, [STARTS] = starts},
                             .numbers = {[LENGTH] = b.length,
                                         [INNER] = b.inner,
                                         [BLOCK] = b.block,
                                         [BLOCKS] = bl_block_count(b),
                                         [PIECES] = pieces.block,
                                         [LEAD] = interleaved ? 1 : SCANNED_AT_ONCE,
                                         [STEP] = interleaved ? pieces.block : 1,
                                         [FLAGS] = p->flags,
                                         [ROOM] = p->out.size / bl_type_size(p->form.out)}};
    return bl_card_run(context, &launch);
}

/* Finds the totals of the pieces. They are the input of `rest`, for the caller to free. */
static bl_status total_pieces(problem *rest, bl_context *context, problem p, const bl_card_kernel *kernel) {
    *rest = (problem){p.form, .blocks = pieces_of(&p)};
    rest->form.in = p.form.wide;
    BL_TRY(bl_card_scratch(&rest->in, p.form.wide, size_of(rest->blocks)));
    p.form.kernel = kernel;
    p.form.out = p.form.wide;
    p.out = rest->in;
    return run_pieces(context, &p, (bl_span){0});
}

static bl_status reduce(bl_context *context, const problem *p) {
    if (pieces_of(p).block == 1) return run_pieces(context, p, (bl_span){0});
    problem rest;
    bl_status status = total_pieces(&rest, context, *p, &reduce_kernel);
    rest.out = p->out;
    if (status == BL_OK) status = reduce(context, &rest);
    bl_card_free(rest.in);
    return status;
}

static bl_status scan(bl_context *context, const problem *p) {
    if (pieces_of(p).block == 1) return run_pieces(context, p, (bl_span){0});
    problem rest;
    bl_status status = total_pieces(&rest, context, *p, &runs_kernel);
    rest.form.kernel = &scan_kernel;
    rest.form.out = rest.form.wide;
    rest.flags = BL_SCAN_EXCLUSIVE;
    if (status == BL_OK) status = bl_card_scratch(&rest.out, rest.form.wide, size_of(rest.blocks));
    if (status == BL_OK) status = scan(context, &rest);
    if (status == BL_OK) status = run_pieces(context, p, rest.out);
    bl_card_free(rest.in);
    bl_card_free(rest.out);
    return status;
}

static bl_status pose(problem *p, const bl_card_kernel *kernel, bl_combiner combiner, bl_element element,
                      const void *in, bl_blocks blocks) {
    BL_TRY(bl_combiner_check(combiner, element));
    if (blocks.block == 0) return bl_fail(BL_INVALID, "the size of a block must be at least 1");
    blocks.block = BL_MIN(blocks.block, BL_MAX(blocks.length, 1));
    bool ordered = combiner == BL_COMBINE_MIN || combiner == BL_COMBINE_MAX;
    /* Doubles are slow on most cards, and comparisons do not need them. */
    bl_type wide = ordered && element.type == BL_F32 ? BL_F32 : bl_wide_element(element).type;
    *p = (problem){{kernel, element.type, wide, element.type, combiner, ordered && element.is_signed},
                   bl_card_span(in, element.type, size_of(blocks)),
                   .blocks = blocks};
    return BL_OK;
}

bl_status bl_card_reduce(void *out, bl_context *context, bl_combiner combiner, bl_element element,
                         const void *in, bl_blocks blocks) {
    problem p;
    BL_TRY(pose(&p, &reduce_kernel, combiner, element, in, blocks));
    p.out = bl_card_span(out, element.type, blocks.outer * bl_block_count(blocks) * blocks.inner);
    return p.in.size ? reduce(context, &p) : BL_OK;
}

bl_status bl_card_scan(void *out, bl_context *context, bl_combiner combiner, bl_element element,
                       const void *in, bl_blocks blocks, uint32_t flags) {
    problem p;
    BL_TRY(pose(&p, &scan_kernel, combiner, element, in, blocks));
    p.out = (bl_span){out, p.in.size};
    p.flags = flags;
    return p.in.size ? scan(context, &p) : BL_OK;
}

static problem counting(const bl_card_kernel *kernel, uint32_t *out, size_t room, const uint8_t *mask,
                        size_t size) {
    return (problem){{kernel, BL_BOOL, BL_I32, BL_I32, BL_COMBINE_ADD, false},
                     bl_card_span(mask, BL_BOOL, size),
                     bl_card_span(out, BL_I32, room),
                     .blocks = bl_flat_blocks(size, size)};
}

bl_status bl_card_count(uint32_t *out, bl_context *context, const uint8_t *mask, size_t size) {
    problem p = counting(&reduce_kernel, out, 1, mask, size);
    return size ? reduce(context, &p) : bl_cuda_fill(out, 0, sizeof *out, 1);
}

bl_status bl_card_compress(uint32_t *out, size_t room, bl_context *context, const uint8_t *mask,
                           size_t size) {
    problem p = counting(&compress_kernel, out, BL_MIN(room, size), mask, size);
    return p.out.size ? scan(context, &p) : BL_OK;
}
