/* Where each buffer and local is, and how large. A handle that is known at the launch gets a slot; any other
 * is looked up in the table, once, where it is defined. */
#include "backend/cuda/ptx/ptx.h"

#include <inttypes.h>

enum { LOCAL_WORD = 8, MOST_UNROLLED_WORDS = 16 };

static bl_value handle_of(bl_value v) {
    while (bl_is_result_of(v, BL_OP_buffer) || bl_is_result_of(v, BL_OP_handle) ||
           bl_is_result_of(v, BL_OP_dual))
        v = v->inst->args[0];
    return v;
}

static bool is_known_at_launch(bl_value handle) {
    return !handle->region || (handle->kind == BL_PARAMETER && !handle->region->owner && handle->index > 0);
}

bool px_is_uniform(px_emitter *e, bl_value mem) { return e->views[handle_of(mem)->id].slot; }

static void give_slot(px_emitter *e, bl_value handle, bool written) {
    px_view *view = &e->views[handle->id];
    if (!view->slot) {
        bool is_argument = handle->region;
        BL_APPEND(
            e->arena, e->out->slots,
            (bl_cuda_slot){is_argument ? handle->index - 1 : (uint32_t)handle->bits, is_argument, false});
        view->slot = e->out->slots.count;
    }
    e->out->slots.items[view->slot - 1].written |= written;
}

void px_survey_memory(px_emitter *e, const bl_inst *inst) {
    bl_value handle = handle_of(inst->args[0]);
    if (bl_is_result_of(handle, BL_OP_local)) return;
    bool written = bl_op_is(inst->op, BL_HAS_EFFECT);
    e->views[handle->id].wanted |=
        inst->op == BL_OP_size ? 1 << PX_BYTES : 1 << PX_BASE | bl_type_size(bl_access_type(inst));
    if (is_known_at_launch(handle)) {
        give_slot(e, handle, written);
        return;
    }
    e->out->kernel.reads_table = true;
    e->out->kernel.writes_through_table |= written;
}

static size_t field_offset(uint32_t field) {
    if (field < PX_COUNTS) return offsetof(bl_cuda_entry, counts) + field * sizeof(uint32_t);
    return field == PX_BASE ? offsetof(bl_cuda_entry, base) : offsetof(bl_cuda_entry, bytes);
}

static px_class field_class(uint32_t field) { return field < PX_COUNTS ? PX_32 : PX_64; }

void px_look_up(px_emitter *e, bl_value v) {
    px_view *view = &e->views[v->id];
    if (!view->wanted) return;
    if (!e->table) {
        bl_ptx_part part = px_move_to(e, BL_PTX_PROLOGUE);
        e->table = PX_HEADER(e, PX_64, table);
        e->table_count = PX_HEADER(e, PX_32, table_count);
        px_move_to(e, part);
    }
    px_name number = px_make(e, PX_32, "min.u32 %s, %s", px_value(e, v), e->table_count);
    px_name entry = px_make(e, PX_64, "mad.wide.u32 %s, %zu, %s", number, sizeof(bl_cuda_entry), e->table);
    for (uint32_t field = 0; field < PX_FIELD_COUNT; field++)
        if (view->wanted >> field & 1)
            view->fields[field] = px_make(e, field_class(field), "ld.global.nc.%s [%s+%zu]",
                                          field < PX_COUNTS ? "b32" : "b64", entry, field_offset(field));
}

px_name px_field(px_emitter *e, bl_value mem, uint32_t field) {
    px_view *view = &e->views[handle_of(mem)->id];
    if (view->fields[field]) return view->fields[field];
    size_t offset = bl_cuda_slot_offset(&e->out->kernel, view->slot - 1) + field_offset(field);
    /* What is in the annex would hold a register for as long as it is kept. */
    if (offset >= BL_CUDA_PARAMETER_BYTES) return px_parameter(e, field_class(field), offset);
    bl_ptx_part part = px_move_to(e, BL_PTX_PROLOGUE);
    view->fields[field] = px_parameter(e, field_class(field), offset);
    px_move_to(e, part);
    return view->fields[field];
}

px_name px_size(px_emitter *e, const bl_inst *inst) {
    px_name bytes = px_field(e, inst->args[0], PX_BYTES);
    px_name count = inst->bits & (inst->bits - 1)
                        ? px_make(e, PX_64, "div.u64 %s, %s", bytes, px_number(e, inst->bits))
                        : px_make(e, PX_64, "shr.u64 %s, %d", bytes, __builtin_ctzll(inst->bits));
    return px_make(e, PX_32, "cvt.u32.u64 %s", px_make(e, PX_64, "min.u64 %s, 0x80000000", count));
}

static void clear_local(px_emitter *e, px_name base, uint64_t words) {
    if (words <= MOST_UNROLLED_WORDS) {
        for (uint64_t i = 0; i < words; i++)
            px_emit(e, "st.local.b64 [%s+%" PRIu64 "], 0", base, i * LOCAL_WORD);
        return;
    }
    px_name left = px_make(e, PX_32, "mov.b32 %" PRIu64, words), top = px_label(e);
    px_place(e, top);
    px_emit(e, "sub.u32 %s, %s, 1", left, left);
    px_emit(e, "st.local.b64 [%s], 0", px_make(e, PX_64, "mad.wide.u32 %s, %d, %s", left, LOCAL_WORD, base));
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.ne.u32 %s, 0", left), top);
}

void px_local(px_emitter *e, const bl_inst *inst) {
    if (inst->bits > BL_CUDA_LOCAL_BYTES - e->frame_top)
        bl_throw_at(BL_UNSUPPORTED, inst->place,
                    "the local arrays of %s take more than %d KiB, which is the most for a thread on CUDA",
                    e->func->name, BL_CUDA_LOCAL_BYTES / 1024);
    uint64_t words = (inst->bits + LOCAL_WORD - 1) / LOCAL_WORD;
    px_view *view = &e->views[inst->results[0]->id];
    for (uint32_t field = 0; field < PX_COUNTS; field++)
        view->fields[field] = px_number(e, inst->bits >> field);
    view->fields[PX_BYTES] = px_number(e, inst->bits);
    px_name frame = px_make(e, PX_64, "mov.u64 frame");
    view->fields[PX_BASE] = px_make(e, PX_64, "add.u64 %s, %" PRIu64, frame, e->frame_top);
    e->frame_top += words * LOCAL_WORD;
    e->frame_size = BL_MAX(e->frame_size, BL_MAX(e->frame_top, LOCAL_WORD));
    if (!(inst->flags & BL_UNSET)) clear_local(e, view->fields[PX_BASE], words);
}
