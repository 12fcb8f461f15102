/* Tapes hold 32-bit words. A thread that runs out of room says so in the report, and ends. */
#include "backend/cuda/ptx/ptx.h"

static px_tape *tape_of(px_emitter *e, const bl_inst *inst) { return &e->tapes[inst->bits % BL_TAPE_COUNT]; }

static uint32_t count_words(const bl_value *values, uint32_t count) {
    uint32_t words = count;
    for (uint32_t i = 0; i < count; i++) words += px_class_of(values[i]->type) == PX_64;
    return words;
}

void px_survey_tape(px_emitter *e, const bl_inst *inst, bool in_loop) {
    bl_cuda_kernel *kernel = &e->out->kernel;
    px_tape *tape = tape_of(e, inst);
    if (!tape->number) tape->number = ++kernel->tape_count;
    kernel->pushed[tape->number - 1] += count_words(inst->args, inst->arg_count);
    kernel->pushes_in_loop |= in_loop && inst->op == BL_OP_push;
}

static void start_tape(px_emitter *e, px_tape *tape) {
    size_t offset = bl_cuda_tape_offset(&e->out->kernel, tape->number - 1);
    px_move_to(e, BL_PTX_PROLOGUE);
    px_name base = px_parameter(e, PX_64, offset + offsetof(bl_cuda_tape, base));
    tape->base = px_make(e, PX_64, "mad.wide.u32 %s, 4, %s", e->thread, base);
    tape->room = px_parameter(e, PX_32, offset + offsetof(bl_cuda_tape, room));
    tape->pitch = px_parameter(e, PX_32, offset + offsetof(bl_cuda_tape, pitch));
    tape->wide_pitch = px_make(e, PX_64, "cvt.u64.u32 %s", tape->pitch);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, tape->overflow = px_label(e));
    px_emit(e, "st.global.b32 [%s+%zu], 0", PX_HEADER(e, PX_64, report),
            offsetof(bl_cuda_report, tape_fits) + (tape->number - 1) * sizeof(uint32_t));
    px_emit(e, "bra %s", e->done);
    px_move_to(e, BL_PTX_BODY);
    tape->cursor = px_make(e, PX_32, "mov.b32 0");
}

void px_start_tapes(px_emitter *e) {
    for (px_tape *tape = e->tapes; tape < e->tapes + BL_TAPE_COUNT; tape++)
        if (tape->number) start_tape(e, tape);
}

/* The address of the word at the cursor if `previous` is NULL, and else of the one after that. */
static px_name next_word(px_emitter *e, const px_tape *tape, px_name previous) {
    if (previous) return px_make(e, PX_64, "add.u64 %s, %s", previous, tape->wide_pitch);
    return px_make(e, PX_64, "mad.wide.u32 %s, %s, %s", tape->cursor, tape->pitch, tape->base);
}

static void put_word(px_emitter *e, const px_tape *tape, px_name *address, px_name word) {
    *address = next_word(e, tape, *address);
    px_emit(e, "st.global.b32 [%s], %s", *address, word);
}

static px_name get_word(px_emitter *e, const px_tape *tape, px_name *address) {
    *address = next_word(e, tape, *address);
    return px_make(e, PX_32, "ld.global.b32 [%s]", *address);
}

void px_push(px_emitter *e, const bl_inst *inst) {
    const px_tape *tape = tape_of(e, inst);
    px_name end = px_make(e, PX_32, "add.u32 %s, %u", tape->cursor, count_words(inst->args, inst->arg_count));
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.gt.u32 %s, %s", end, tape->room), tape->overflow);
    px_name address = NULL;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        px_class class = px_class_of(inst->args[i]->type);
        px_name x = px_bits(e, inst->args[i]);
        if (class == PX_PRED) x = px_make(e, PX_32, "selp.b32 1, 0, %s", x);
        px_halves halves = class == PX_64 ? px_split(e, x) : (px_halves){x, NULL};
        put_word(e, tape, &address, halves.low);
        if (halves.high) put_word(e, tape, &address, halves.high);
    }
    px_emit(e, "mov.b32 %s, %s", tape->cursor, end);
}

void px_pop(px_emitter *e, const bl_inst *inst) {
    const px_tape *tape = tape_of(e, inst);
    uint32_t words = count_words(inst->results, inst->result_count);
    px_name empty = px_label(e), after = px_label(e), address = NULL;
    px_emit(e, "@%s bra %s", px_make(e, PX_PRED, "setp.lt.u32 %s, %u", tape->cursor, words), empty);
    px_emit(e, "sub.u32 %s, %s, %u", tape->cursor, tape->cursor, words);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        px_class class = px_class_of(inst->results[i]->type);
        px_name x = get_word(e, tape, &address);
        if (class == PX_PRED) x = px_make(e, PX_PRED, "setp.ne.u32 %s, 0", x);
        if (class == PX_64) x = px_make(e, PX_64, "mov.b64 {%s, %s}", x, get_word(e, tape, &address));
        e->names[inst->results[i]->id] = x;
    }
    px_place(e, after);
    px_move_to(e, BL_PTX_RARE);
    px_place(e, empty);
    px_zero(e, inst->results, inst->result_count);
    px_emit(e, "bra %s", after);
    px_move_to(e, BL_PTX_BODY);
}
