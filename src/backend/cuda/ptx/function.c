/* A kernel, its regions and its control flow. */
#include "backend/cuda/ptx/ptx.h"

#include <ctype.h>
#include <inttypes.h>

enum { TRIPS_BETWEEN_POLLS = 1 << 10, TRIPS_BETWEEN_FENCES = 1 << 20 };

static void refuse_locals(const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (bl_is_result_of(values[i], BL_OP_local))
            bl_throw_at(BL_UNSUPPORTED, values[i]->inst->place,
                        "a kernel cannot store or choose the address of a local");
}

static void refuse_unsupported(const px_emitter *e, const bl_inst *inst) {
    const char *name = e->func->name;
    if (bl_op_is(inst->op, BL_IS_RAW))
        bl_throw(BL_UNSUPPORTED, "%s uses raw pointers, which kernels may not", name);
    if (inst->op == BL_OP_call)
        bl_throw(BL_UNSUPPORTED, "%s still calls %s, which must be inlined before compiling", name,
                 inst->callee->name);
    bool across = bl_op_is(inst->op, BL_GIVES_UNIFORM | BL_GIVES_VARYING) || inst->op == BL_OP_origin;
    if (across && inst->op != BL_OP_lanes_max)
        bl_throw_at(BL_UNSUPPORTED, inst->place, "a scalar kernel cannot use %s", bl_ops[inst->op].name);
}

static void survey(px_emitter *e, const bl_region *region, bool in_loop) {
    BL_EACH_INST (inst, region) {
        refuse_unsupported(e, inst);
        if (bl_op_is(inst->op, BL_IS_ACCESS) || inst->op == BL_OP_size) px_survey_memory(e, inst);
        else refuse_locals(inst->args, inst->arg_count);
        if (inst->op == BL_OP_push || inst->op == BL_OP_pop) px_survey_tape(e, inst, in_loop);
        for (uint32_t i = 0; i < inst->region_count; i++)
            survey(e, inst->regions[i], in_loop || inst->op == BL_OP_loop);
    }
    refuse_locals(region->yields, region->yield_count);
}

static void lower_region(px_emitter *e, const bl_region *region);

static void assign(px_emitter *e, const bl_value *targets, const bl_value *sources, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        px_emit(e, "mov.%s %s, %s", px_untyped(targets[i]->type), px_value(e, targets[i]),
                px_bits(e, sources[i]));
}

/* Runs the one of regions `first` to `last` that the selector chooses, found by halving. */
static void lower_arms(px_emitter *e, const bl_inst *inst, uint32_t first, uint32_t last, px_name after) {
    if (first == last) {
        lower_region(e, inst->regions[first]);
        assign(e, inst->results, inst->regions[first]->yields, inst->result_count);
        if (last + 1 < inst->region_count) px_emit(e, "bra %s", after);
        return;
    }
    uint32_t middle = (first + last) / 2;
    px_name lower = px_value(e, inst->args[0]), upper = px_label(e);
    if (inst->op == BL_OP_switch) lower = px_make(e, PX_PRED, "setp.le.u32 %s, %u", lower, middle);
    px_emit(e, "@!%s bra %s", lower, upper);
    lower_arms(e, inst, first, middle, after);
    px_place(e, upper);
    lower_arms(e, inst, middle + 1, last, after);
}

static void lower_branch(px_emitter *e, const bl_inst *inst) {
    px_name after = px_label(e);
    for (uint32_t i = 0; i < inst->result_count; i++) px_define(e, inst->results[i]);
    lower_arms(e, inst, 0, inst->region_count - 1, after);
    px_place(e, after);
}

/* All of a thread's loops share one count of trips. */
static px_name once_in(px_emitter *e, uint32_t trips) {
    return px_make(e, PX_PRED, "setp.eq.u32 %s, 0", px_make(e, PX_32, "and.b32 %s, %u", e->trips, trips - 1));
}

/* The load is not volatile, since up to sm_89 the assembler would take the loop for a spin lock and make it
 * yield, which lets a warp fall apart. The fence empties the cache that a plain load may hit, so it is rare.
 */
static void poll(px_emitter *e) {
    px_name look = px_label(e), after = px_label(e);
    px_emit(e, "add.u32 %s, %s, 1", e->trips, e->trips);
    px_emit(e, "@%s bra %s", once_in(e, TRIPS_BETWEEN_POLLS), look);
    px_place(e, after);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, look);
    px_emit(e, "@%s fence.acq_rel.gpu", once_in(e, TRIPS_BETWEEN_FENCES));
    px_name found = px_make(e, PX_64, "ld.global.b64 [%s]", PX_HEADER(e, PX_64, cancel));
    px_name cancelled = px_make(e, PX_PRED, "setp.eq.u64 %s, %s", found, PX_HEADER(e, PX_64, cancel_key));
    px_emit(e, "@%s bra %s", cancelled, e->done);
    px_emit(e, "bra %s", after);
    px_move_to(e, BL_PTX_BODY);
}

/* The results hold the next values for a moment, since a yield may be another of the parameters. */
static void lower_loop(px_emitter *e, const bl_inst *inst) {
    const bl_region *body = inst->regions[0];
    uint32_t count = inst->arg_count;
    px_name top = px_label(e);
    for (uint32_t i = 0; i < count; i++) {
        px_define(e, inst->results[i]);
        px_define(e, body->params[i]);
    }
    assign(e, inst->results, inst->args, count);
    px_place(e, top);
    poll(e);
    assign(e, body->params, inst->results, count);
    for (uint32_t i = 0; i < count; i++) px_look_up(e, body->params[i]);
    lower_region(e, body);
    assign(e, inst->results, body->yields + 1, count);
    px_emit(e, "@%s bra %s", px_value(e, body->yields[0]), top);
}

static px_name lower_select(px_emitter *e, const bl_inst *inst) {
    bl_type type = inst->results[0]->type;
    px_name condition = px_value(e, inst->args[0]), a = px_bits(e, inst->args[1]),
            b = px_bits(e, inst->args[2]);
    if (type != BL_BOOL)
        return px_make(e, px_class_of(type), "selp.%s %s, %s, %s", px_untyped(type), a, b, condition);
    px_name result = px_make(e, PX_PRED, "mov.pred %s", b);
    px_emit(e, "@%s mov.pred %s, %s", condition, result, a);
    return result;
}

/* An instruction with one result and no effect. */
static px_name lower_plain(px_emitter *e, const bl_inst *inst) {
    switch (inst->op) {
    case BL_OP_select: return lower_select(e, inst);
    case BL_OP_convert:
    case BL_OP_uconvert:
    case BL_OP_bitcast: return px_conversion(e, inst);
    case BL_OP_size: return px_size(e, inst);
    case BL_OP_buffer:
    case BL_OP_handle:
    case BL_OP_dual:
    case BL_OP_lanes_max: return px_value(e, inst->args[0]);
    default: return px_arithmetic(e, inst);
    }
}

static void lower_inst(px_emitter *e, const bl_inst *inst) {
    if (inst->op == BL_OP_loop) lower_loop(e, inst);
    else if (inst->region_count) lower_branch(e, inst);
    else if (inst->op == BL_OP_local) px_local(e, inst);
    else if (inst->op == BL_OP_push) px_push(e, inst);
    else if (inst->op == BL_OP_pop) px_pop(e, inst);
    else if (bl_op_is(inst->op, BL_IS_ACCESS)) px_any_access(e, inst);
    else e->names[inst->results[0]->id] = lower_plain(e, inst);
    for (uint32_t i = 0; i < inst->result_count; i++) px_look_up(e, inst->results[i]);
}

static void lower_region(px_emitter *e, const bl_region *region) {
    uint64_t frame_top = e->frame_top;
    BL_EACH_INST (inst, region) lower_inst(e, inst);
    e->frame_top = frame_top;
}

static px_name end_of_range(px_emitter *e, px_name first) {
    px_name end = PX_HEADER(e, PX_32, end), limit = PX_HEADER(e, PX_64, limit);
    px_name sooner = px_make(e, PX_32, "mov.b32 %s", end);
    px_emit(e, "@%s ld.global.b32 %s, [%s]", px_make(e, PX_PRED, "setp.ne.u64 %s, 0", limit), sooner, limit);
    return px_make(e, PX_32, "max.u32 %s, %s", px_make(e, PX_32, "min.u32 %s, %s", end, sooner), first);
}

/* Thread t of n takes elements t, t + n ... of the range. Distances are compared, as sums could wrap. */
static void lower_elements(px_emitter *e) {
    px_move_to(e, BL_PTX_PROLOGUE);
    px_name block = px_make(e, PX_32, "mov.u32 %%ctaid.x"),
            block_size = px_make(e, PX_32, "mov.u32 %%ntid.x");
    e->thread =
        px_make(e, PX_32, "mad.lo.u32 %s, %s, %s", block, block_size, px_make(e, PX_32, "mov.u32 %%tid.x"));
    px_name threads =
        px_make(e, PX_32, "mul.lo.u32 %s, %s", px_make(e, PX_32, "mov.u32 %%nctaid.x"), block_size);
    px_name first = PX_HEADER(e, PX_32, first), end = end_of_range(e, first), top = px_label(e);
    px_name count = px_make(e, PX_32, "sub.u32 %s, %s", end, first);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.ge.u32 %s, %s", e->thread, count), e->done);
    bl_value parameter = e->func->body->params[0];
    px_name element = e->names[parameter->id] = px_make(e, PX_32, "add.u32 %s, %s", first, e->thread);
    e->trips = px_make(e, PX_32, "mov.b32 0");

    px_move_to(e, BL_PTX_BODY);
    px_place(e, top);
    poll(e);
    px_start_tapes(e);
    px_look_up(e, parameter);
    lower_region(e, e->func->body);
    px_report_fault(e, element);
    px_name left = px_make(e, PX_32, "sub.u32 %s, %s", end, element);
    px_emit(e, "add.u32 %s, %s, %s", element, element, threads);
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.gt.u32 %s, %s", left, threads), top);
    px_place(e, e->done);
    px_emit(e, "ret");
}

static void declare(px_emitter *e) {
    static const char *const classes[] = {".pred %p", ".b16 %h", ".b32 %r", ".b64 %d"};
    px_move_to(e, BL_PTX_DECLARATIONS);
    bl_text_printf(&e->out->parts[BL_PTX_DECLARATIONS],
                   "\n.visible .entry %s(.param .align 8 .b8 launch[%zu])\n.maxntid %d, 1, 1\n{\n",
                   e->out->name, BL_MIN(bl_cuda_parameter_size(&e->out->kernel), BL_CUDA_PARAMETER_BYTES),
                   BL_CUDA_BLOCK);
    for (px_class class = 0; class < PX_CLASS_COUNT; class ++)
        if (e->register_counts[class]) px_emit(e, ".reg %s<%u>", classes[class], e->register_counts[class]);
    if (e->frame_size) px_emit(e, ".local .align 16 .b8 frame[%" PRIu64 "]", e->frame_size);
    bl_text_append(&e->out->parts[BL_PTX_RARE], "}\n", 2);
}

static const char *entry_name(bl_arena *arena, const bl_func *func, size_t number) {
    char *name = bl_arena_format(arena, "k%zu_%.60s", number, func->name);
    for (char *c = name; *c; c++)
        if (!isascii(*c) || !isalnum(*c)) *c = '_';
    return name;
}

void bl_lower_to_ptx(bl_ptx *out, const bl_func *func, size_t number) {
    bl_signature s = func->signature;
    if (!func->body) bl_throw(BL_UNSUPPORTED, "%s has no body to compile", func->name);
    if (func->width != 1 || s.param_count == 0 || s.params[0] != BL_I32 || s.result_count > 0)
        bl_throw(BL_INVALID, "the kernel %s must be scalar, take its element first, and give nothing",
                 func->name);
    px_emitter e = {.func = func,
                    .out = out,
                    .arena = &out->arena,
                    .names = BL_NEW(&out->arena, px_name, func->id_count),
                    .views = BL_NEW(&out->arena, px_view, func->id_count)};
    out->name = entry_name(e.arena, func, number);
    e.done = px_label(&e);
    survey(&e, func->body, false);
    out->kernel.arg_count = s.param_count - 1;
    out->kernel.slot_count = out->slots.count;
    lower_elements(&e);
    out->kernel.site_count = out->sites.count;
    declare(&e);
    for (bl_ptx_part part = 0; part < BL_PTX_PART_COUNT; part++) bl_must(out->parts[part].status);
}

void bl_ptx_clear(bl_ptx *ptx) {
    for (bl_ptx_part part = 0; part < BL_PTX_PART_COUNT; part++) bl_text_clear(&ptx->parts[part]);
    bl_arena_clear(&ptx->arena);
}
