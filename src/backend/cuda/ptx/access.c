/* Checks, faults, loads and stores. */
#include "backend/cuda/ptx/ptx.h"

#include <inttypes.h>

enum { QUAD = 4, QUAD_BYTES = 16, MOST_TERMS = 3 };
static const uint64_t MOST_ELEMENTS = (uint64_t)1 << 31;

px_name px_address(px_emitter *e, const px_access *a, uint32_t k) {
    uint64_t offset = k * a->inst->bits * a->unit;
    if (offset > INT32_MAX) return px_make(e, PX_64, "add.u64 %s, %s", a->address, px_number(e, offset));
    return offset ? bl_arena_format(e->arena, "%s+%" PRIu64, a->address, offset) : a->address;
}

static bool is_local(const px_access *a) { return bl_is_result_of(a->inst->args[BL_ARG_MEM], BL_OP_local); }

static const char *space_of(const px_access *a) {
    if (is_local(a)) return "local";
    return bl_is_repeatable(a->inst) ? "global.nc" : "global";
}

static const char *width_of(const px_access *a) {
    static const char *const widths[] = {"u8", "u16", "b32", "b64"};
    return widths[__builtin_ctz(a->unit)];
}

static px_name moved(px_emitter *e, const px_access *a, uint32_t k) {
    return px_bits(e, a->inst->op == BL_OP_load ? a->inst->results[k] : a->operands[k]);
}

static void move(px_emitter *e, const px_access *a, uint32_t k, const char *width, px_name values) {
    px_name address = px_address(e, a, k);
    if (a->inst->op == BL_OP_load) px_emit(e, "ld.%s.%s %s, [%s]", space_of(a), width, values, address);
    else px_emit(e, "st.%s.%s [%s], %s", space_of(a), width, address, values);
}

static void move_each(px_emitter *e, const px_access *a, uint32_t first, uint32_t end) {
    for (uint32_t k = first; k < end; k++) move(e, a, k, width_of(a), moved(e, a, k));
}

/* Whether it looks like the start of a record whose size is a multiple of four. */
static bool starts_quads(bl_value index, uint32_t terms) {
    if (!index->inst || index->inst->arg_count != 2) return false;
    bl_value a = index->inst->args[0], b = index->inst->args[1];
    if (index->inst->op == BL_OP_imul) return !b->region && b->bits % QUAD == 0;
    if (index->inst->op == BL_OP_shl) return !b->region && b->bits >= 2;
    return index->inst->op == BL_OP_iadd && terms &&
           (starts_quads(a, terms - 1) || starts_quads(b, terms - 1));
}

/* The first value that is likely to be aligned to 16 bytes, or else the count. */
static uint32_t first_quad(const px_access *a) {
    if (a->unit != 4 || a->inst->bits != 1 || is_local(a)) return a->count;
    bl_value index = a->inst->args[BL_ARG_INDEX];
    if (!index->region) return -index->bits % QUAD;
    if (!starts_quads(index, MOST_TERMS)) return a->count;
    return index->inst->op == BL_OP_iadd ? -index->inst->args[1]->bits % QUAD : 0;
}

/* Lanes that read records of their own pay by the instruction, so rows go four values at a time. */
static void move_row(px_emitter *e, const px_access *a) {
    uint32_t first = first_quad(a);
    if (first + QUAD > a->count) {
        move_each(e, a, 0, a->count);
        return;
    }
    uint32_t end = first + (a->count - first) / QUAD * QUAD;
    px_name askew = px_label(e), after = px_label(e), low = px_make(e, PX_32, "cvt.u32.u64 %s", a->address);
    low = px_make(e, PX_32, "and.b32 %s, %d", low, QUAD_BYTES - 1);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.ne.u32 %s, %u", low, -first % QUAD * a->unit), askew);
    for (uint32_t k = first; k < end; k += QUAD)
        move(e, a, k, "v4.b32",
             bl_arena_format(e->arena, "{%s, %s, %s, %s}", moved(e, a, k), moved(e, a, k + 1),
                             moved(e, a, k + 2), moved(e, a, k + 3)));
    px_place(e, after);
    move_each(e, a, 0, first);
    move_each(e, a, end, a->count);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, askew);
    move_each(e, a, first, end);
    px_emit(e, "bra %s", after);
    px_move_to(e, BL_PTX_BODY);
}

static void update_local(px_emitter *e, const px_access *a, uint32_t k) {
    bl_type type = a->operands[k]->type;
    px_name address = px_address(e, a, k), value = px_value(e, a->operands[k]);
    px_name old =
        a->inst->result_count ? px_value(e, a->inst->results[0]) : px_register(e, px_class_of(type));
    px_emit(e, "ld.local.%s %s, [%s]", width_of(a), old, address);
    if (a->inst->op == BL_OP_compare_swap) {
        px_name found = px_make(e, PX_PRED, "setp.eq.%s %s, %s", px_typed(type, false), old, value);
        px_emit(e, "@%s st.local.%s [%s], %s", found, width_of(a), address, px_value(e, a->operands[1]));
    } else px_emit(e, "st.local.%s [%s], %s", width_of(a), address, px_add(e, type, old, value));
}

static void start_faults(px_emitter *e) {
    px_move_to(e, BL_PTX_PROLOGUE);
    e->fault_site = px_make(e, PX_32, "mov.b32 0");
    e->fault_index = px_make(e, PX_32, "mov.b32 0");
    e->fault_size = px_make(e, PX_32, "mov.b32 0");
}

/* A thread takes its elements in rising order, so only its first fault can be the launch's. */
static void note_fault(px_emitter *e, const bl_inst *inst, px_name index, px_name size) {
    BL_APPEND(e->arena, e->out->sites, (bl_ptx_site){(uint32_t)inst->bits, inst->place});
    px_name is_first = px_make(e, PX_PRED, "setp.eq.u32 %s, 0", e->fault_site);
    px_emit(e, "@%s mov.b32 %s, %s", is_first, e->fault_index, index);
    px_emit(e, "@%s mov.b32 %s, %s", is_first, e->fault_size, size);
    px_emit(e, "@%s mov.b32 %s, %u", is_first, e->fault_site, e->out->sites.count);
}

/* Goes on only if all the values lie inside the memory, and else to `after` with zeros for results. */
static void check(px_emitter *e, const px_access *a, px_name after) {
    bl_value mem = a->inst->args[BL_ARG_MEM], index = a->inst->args[BL_ARG_INDEX];
    uint64_t reach = BL_MIN((a->count - 1) * a->inst->bits, MOST_ELEMENTS);
    if (is_local(a) && !index->region && index->bits + reach < mem->inst->bits / a->unit) return;
    px_name size = px_field(e, mem, __builtin_ctz(a->unit)), limit = size, outside = px_label(e);
    if (reach) {
        limit = px_make(e, PX_32, "max.u32 %s, %s", size, px_number(e, reach));
        limit = px_make(e, PX_32, "sub.u32 %s, %s", limit, px_number(e, reach));
    }
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.ge.u32 %s, %s", px_value(e, index), limit), outside);
    if (!e->fault_site) start_faults(e);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, outside);
    note_fault(e, a->inst, px_value(e, index), size);
    px_zero(e, a->inst->results, a->inst->result_count);
    px_emit(e, "bra %s", after);
    px_move_to(e, BL_PTX_BODY);
}

void px_any_access(px_emitter *e, const bl_inst *inst) {
    px_access a = {.inst = inst,
                   .operands = inst->args + BL_ARG_VALUES,
                   .count = bl_access_count(inst),
                   .unit = bl_type_size(bl_access_type(inst))};
    bl_value mask = inst->args[BL_ARG_MASK];
    px_name after = px_label(e);
    for (uint32_t k = 0; k < inst->result_count; k++) px_define(e, inst->results[k]);
    if (mask->region || !mask->bits) {
        px_zero(e, inst->results, inst->result_count);
        px_emit(e, "@!%s bra %s", px_value(e, mask), after);
    }
    check(e, &a, after);
    px_name base = px_field(e, inst->args[BL_ARG_MEM], PX_BASE);
    a.address =
        px_make(e, PX_64, "mad.wide.u32 %s, %u, %s", px_value(e, inst->args[BL_ARG_INDEX]), a.unit, base);
    if (inst->op == BL_OP_load || inst->op == BL_OP_store) move_row(e, &a);
    else if (!is_local(&a)) px_atomic(e, &a);
    else
        for (uint32_t k = 0; k < a.count; k++) update_local(e, &a, k);
    px_place(e, after);
}

static void lower_word(px_emitter *e, px_name report, size_t offset, px_name element, px_name detail) {
    px_name word = px_make(e, PX_64, "mov.b64 {%s, %s}", detail, element);
    px_emit(e, "red.global.min.u64 [%s+%zu], %s", report, offset, word);
}

void px_report_fault(px_emitter *e, px_name element) {
    if (!e->fault_site) return;
    px_name faulted = px_label(e), after = px_label(e);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.gt.s32 %s, 0", e->fault_site), faulted);
    px_place(e, after);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, faulted);
    px_name site = px_make(e, PX_32, "mov.b32 %s", e->fault_site);
    px_emit(e, "mov.b32 %s, -1", e->fault_site);
    px_name report = PX_HEADER(e, PX_64, report), serial = PX_HEADER(e, PX_64, serial);
    px_name earliest = px_make(e, PX_64, "atom.global.min.u64 [%s+%zu], %s", report,
                               offsetof(bl_cuda_report, serial), serial);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.lt.u64 %s, %s", earliest, serial), after);
    lower_word(e, report, offsetof(bl_cuda_report, site), element, site);
    lower_word(e, report, offsetof(bl_cuda_report, index), element, e->fault_index);
    lower_word(e, report, offsetof(bl_cuda_report, size), element, e->fault_size);
    px_emit(e, "bra %s", after);
    px_move_to(e, BL_PTX_BODY);
}
