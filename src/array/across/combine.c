/* Reductions and scans, cut into tiles. The cuts depend on the shape alone, never on the threads.
 *
 * Short blocks go several to a tile. A long one is cut into pieces, whose partial results form a smaller
 * problem of the same kind. */
#include "array/across/tile.h"
#include "base/memory.h"

#include <string.h>

enum { TILE_ELEMENTS = 1 << 15 };

typedef struct plan {
    bl_tile whole; /* its pointers are those of the whole arrays */
    bl_blocks blocks;
    size_t strips; /* of columns */
    size_t span;   /* the rows of a tile */
    size_t pieces; /* of a block */
    size_t tiles;  /* along the axis */
} plan;

static size_t divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

static plan make_plan(bl_tile whole, bl_blocks blocks) {
    blocks.block = BL_MIN(blocks.block, blocks.length);
    if (blocks.length % blocks.block == 0) {
        blocks.length *= blocks.outer;
        blocks.outer = 1;
    }
    size_t rows = TILE_ELEMENTS / BL_MIN(blocks.inner, (size_t)BL_TILE_COLUMNS);
    plan p = {.whole = whole, .blocks = blocks, .strips = divide_up(blocks.inner, BL_TILE_COLUMNS)};
    p.pieces = divide_up(blocks.block, rows);
    p.span = p.pieces > 1 ? rows : rows - rows % blocks.block;
    p.tiles = p.pieces > 1 ? bl_block_count(blocks) * p.pieces : divide_up(blocks.length, p.span);
    return p;
}

static void fill_with_identity(char *out, size_t count, bl_combiner combiner, bl_element element) {
    uint64_t bits = bl_combiner_identity(combiner, element);
    size_t size = bl_type_size(element.type);
    for (size_t i = 0; i < count; i++) memcpy(out + i * size, &bits, size);
}

static bl_status run_tile(void *user, size_t item, uint32_t worker) {
    (void)worker;
    const plan *p = user;
    bl_blocks b = p->blocks;
    size_t column = item % p->strips * BL_TILE_COLUMNS, number = item / p->strips;
    size_t outer = number / p->tiles, along = number % p->tiles, first = along * p->span, end = b.length;
    bl_tile t = p->whole;
    t.block = b.block;
    t.stride = b.inner;
    t.columns = BL_MIN(b.inner - column, (size_t)BL_TILE_COLUMNS);
    if (p->pieces > 1) {
        bl_element wide = bl_wide_element(t.element);
        size_t start = along / p->pieces * b.block;
        first = start + along % p->pieces * p->span;
        end = BL_MIN(start + b.block, end);
        t.partial = (char *)t.partial + (number * b.inner + column) * bl_type_size(wide.type);
        if (first >= end) { /* past the end of a short last block */
            fill_with_identity(t.partial, t.columns, t.combiner, wide);
            return BL_OK;
        }
    }
    size_t size = bl_type_size(t.element.type), row = outer * b.length + first;
    size_t out_row = t.scan ? row : outer * bl_block_count(b) + first / b.block;
    t.rows = BL_MIN(p->span, end - first);
    t.in = (const char *)t.in + (row * b.inner + column) * size;
    t.out = (char *)t.out + (out_row * b.inner + column) * size;
    bl_tile_run(&t);
    return BL_OK;
}

static bl_status run_tiles(bl_pool *pool, plan p) {
    return bl_pool_run(pool, p.blocks.outer * p.tiles * p.strips, run_tile, &p);
}

static void narrow(void *out, bl_type type, const void *wide, size_t count) {
    const double *in = wide;
    if (type == BL_F16)
        for (size_t i = 0; i < count; i++) ((_Float16 *)out)[i] = (_Float16)in[i];
    else if (type == BL_F32)
        for (size_t i = 0; i < count; i++) ((float *)out)[i] = (float)in[i];
    else memcpy(out, wide, count * bl_type_size(type));
}

static bl_status combine(bl_pool *pool, bl_tile whole, bl_blocks blocks);

/* `partials` and `combined` each have room for a row of the wide type for each piece. */
static bl_status combine_pieces(bl_pool *pool, plan p, void *partials, void *combined) {
    bl_tile whole = p.whole, rest = whole;
    p.whole.scan = false;
    p.whole.partial = partials;
    BL_TRY(run_tiles(pool, p));

    bl_blocks pieces = {p.blocks.outer, p.tiles, p.blocks.inner, p.pieces};
    rest.in = partials;
    rest.out = combined;
    rest.element = bl_wide_element(whole.element);
    rest.flags |= BL_SCAN_EXCLUSIVE;
    BL_TRY(combine(pool, rest, pieces));

    if (!whole.scan) {
        narrow(whole.out, whole.element.type, combined, pieces.outer * bl_block_count(pieces) * pieces.inner);
        return BL_OK;
    }
    p.whole.scan = true;
    p.whole.partial = combined;
    return run_tiles(pool, p);
}

static bl_status combine(bl_pool *pool, bl_tile whole, bl_blocks blocks) {
    BL_TRY(bl_combiner_check(whole.combiner, whole.element));
    if (blocks.block == 0) return bl_fail(BL_INVALID, "the size of a block must be at least 1");
    if (blocks.outer == 0 || blocks.length == 0 || blocks.inner == 0) return BL_OK;
    plan p = make_plan(whole, blocks);
    if (p.pieces == 1) return run_tiles(pool, p);
    size_t count = p.blocks.outer * p.tiles * p.blocks.inner;
    uint64_t *memory = BL_ALLOC(uint64_t, 2 * count);
    if (!memory) return BL_NO_MEMORY;
    bl_status status = combine_pieces(pool, p, memory, memory + count);
    bl_free(memory);
    return status;
}

bl_status bl_across_reduce(void *out, bl_pool *pool, bl_combiner combiner, bl_element element, const void *in,
                           bl_blocks blocks) {
    return combine(pool, (bl_tile){.in = in, .out = out, .combiner = combiner, .element = element}, blocks);
}

bl_status bl_across_scan(void *out, bl_pool *pool, bl_combiner combiner, bl_element element, const void *in,
                         bl_blocks blocks, uint32_t flags) {
    bl_tile whole = {
        .in = in, .out = out, .combiner = combiner, .element = element, .flags = flags, .scan = true};
    return combine(pool, whole, blocks);
}

bl_status bl_combiner_check(bl_combiner combiner, bl_element element) {
    static const char *const names[] = {"add", "mul", "min", "max", "and", "or"};
    if ((size_t)combiner >= BL_COUNT(names)) return bl_fail(BL_INVALID, "there is no reduction %d", combiner);
    bool bitwise = combiner == BL_COMBINE_AND || combiner == BL_COMBINE_OR;
    if (bl_is_int(element.type) || (bitwise ? element.type == BL_BOOL : bl_is_float(element.type)))
        return BL_OK;
    return bl_fail(BL_INVALID, "the reduction \"%s\" does not take %s elements", names[combiner],
                   bl_type_name(element.type));
}

uint64_t bl_combiner_identity(bl_combiner combiner, bl_element element) {
    uint64_t top = 1ULL << (bl_type_bits(element.type) - 1), ones = top | (top - 1);
    if (bl_is_float(element.type)) {
        uint32_t fraction = element.type == BL_F16 ? 10 : element.type == BL_F32 ? 23 : 52;
        uint64_t infinity = ones >> 1 >> fraction << fraction;
        if (combiner == BL_COMBINE_MUL) return infinity >> 1 >> fraction << fraction;
        return combiner == BL_COMBINE_MIN ? infinity : combiner == BL_COMBINE_MAX ? top | infinity : 0;
    }
    switch (combiner) {
    case BL_COMBINE_MUL: return 1;
    case BL_COMBINE_MIN: return element.is_signed ? top - 1 : ones;
    case BL_COMBINE_MAX: return element.is_signed ? top : 0;
    case BL_COMBINE_AND: return ones;
    default: return 0;
    }
}
