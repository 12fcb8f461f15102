/* From a scalar kernel to the text of a PTX entry. Everything here throws on failure.
 *
 * Registers have no type but their size. A bool is a predicate, a mem is its handle, and whatever is narrower
 * than 32 bits is kept zero-extended. */
#pragma once

#include "backend/cuda/kernel.h"

typedef struct bl_ptx_site {
    uint32_t stride;
    bl_place place;
} bl_ptx_site;

/* An entry, in the order of its text. */
typedef enum bl_ptx_part {
    BL_PTX_DECLARATIONS,
    BL_PTX_PROLOGUE, /* runs once a thread */
    BL_PTX_BODY,
    BL_PTX_RARE, /* kept out of the way, and branches back */
    BL_PTX_PART_COUNT
} bl_ptx_part;

typedef struct bl_ptx {
    bl_arena arena;
    bl_text parts[BL_PTX_PART_COUNT];
    const char *name;
    bl_cuda_kernel kernel; /* without its offsets */
    BL_LIST(bl_cuda_slot) slots;
    BL_LIST(bl_ptx_site) sites;
} bl_ptx;

/* `out` starts zeroed, and is cleared by the caller even after a failure. `number` makes the name unique. */
void bl_lower_to_ptx(bl_ptx *out, const bl_func *func, size_t number);
void bl_ptx_clear(bl_ptx *ptx);

/* --- The rest is shared by the files of this folder. --- */

/* A register, an immediate or a label. */
typedef const char *px_name;

typedef enum px_class { PX_PRED, PX_16, PX_32, PX_64, PX_CLASS_COUNT } px_class;

enum { PX_COUNTS = 4, PX_BASE = 4, PX_BYTES = 5, PX_FIELD_COUNT = 6 };

/* What is known of the buffer that a handle names, or of a local. */
typedef struct px_view {
    px_name fields[PX_FIELD_COUNT]; /* the first are bl_cuda_entry's counts */
    uint32_t wanted;                /* a bit for each field that is used */
    uint32_t slot;                  /* plus one, or 0 */
} px_view;

typedef struct px_tape {
    uint32_t number; /* among those that the kernel uses, plus one */
    px_name cursor, base, room, pitch, wide_pitch, overflow;
} px_tape;

typedef struct px_emitter {
    const bl_func *func;
    bl_ptx *out;
    bl_arena *arena;
    bl_ptx_part part; /* that is being written */
    px_name *names;   /* by id */
    px_view *views;   /* by the id of a handle */
    px_tape tapes[BL_TAPE_COUNT];
    uint32_t register_counts[PX_CLASS_COUNT], label_count;
    uint64_t frame_top, frame_size;
    px_name truths[2], annex, table, table_count;
    px_name thread, trips, done;
    px_name fault_site, fault_index, fault_size; /* the site is 0 until a fault, and -1 once it is reported */
} px_emitter;

/* text.c. px_make puts a new register after the mnemonic, as the destination, and gives that. */
void px_emit(px_emitter *e, const char *format, ...) BL_PRINTF(2);
px_name px_make(px_emitter *e, px_class class, const char *format, ...) BL_PRINTF(3);
px_name px_register(px_emitter *e, px_class class);
px_name px_label(px_emitter *e);
void px_place(px_emitter *e, px_name label);
bl_ptx_part px_move_to(px_emitter *e, bl_ptx_part part); /* gives the part that it leaves */
px_name px_number(px_emitter *e, uint64_t number);
px_name px_real(px_emitter *e, bl_type type, double value);

px_class px_class_of(bl_type type);
const char *px_untyped(bl_type type); /* "pred", "b32" or "b64" */
const char *px_typed(bl_type type, bool is_signed);

px_name px_value(px_emitter *e, bl_value v);
px_name px_bits(px_emitter *e, bl_value v); /* for instructions that take no float constants */
px_name px_define(px_emitter *e, bl_value v);
void px_zero(px_emitter *e, const bl_value *values, uint32_t count);
px_name px_parameter(px_emitter *e, px_class class, size_t offset);
#define PX_HEADER(e, class, field) px_parameter(e, class, offsetof(bl_cuda_header, field))

typedef struct px_halves {
    px_name low, high;
} px_halves;

px_halves px_split(px_emitter *e, px_name wide);

/* arithmetic.c and convert.c */
px_name px_arithmetic(px_emitter *e, const bl_inst *inst);
px_name px_add(px_emitter *e, bl_type type, px_name a, px_name b);
px_name px_conversion(px_emitter *e, const bl_inst *inst);
px_name px_narrow(px_emitter *e, bl_type type, px_name x); /* clears the bits above the type's */
px_name px_sign_extend(px_emitter *e, bl_type type, px_name x);
px_name px_convert_float(px_emitter *e, bl_type to, bl_type from, px_name x);

/* views.c */
void px_survey_memory(px_emitter *e, const bl_inst *inst);
void px_look_up(px_emitter *e, bl_value v); /* called where any value is defined */
px_name px_field(px_emitter *e, bl_value mem, uint32_t field);
bool px_is_uniform(px_emitter *e, bl_value mem);
px_name px_size(px_emitter *e, const bl_inst *inst);
void px_local(px_emitter *e, const bl_inst *inst);

/* access.c and atomic.c */
typedef struct px_access {
    const bl_inst *inst;
    const bl_value *operands; /* the values that it writes */
    uint32_t count, unit;
    px_name address; /* of the first value */
} px_access;

void px_any_access(px_emitter *e, const bl_inst *inst);
px_name px_address(px_emitter *e, const px_access *a, uint32_t k); /* what goes between the brackets */
void px_atomic(px_emitter *e, const px_access *a);
void px_report_fault(px_emitter *e, px_name element);

/* tape.c */
void px_survey_tape(px_emitter *e, const bl_inst *inst, bool in_loop);
void px_start_tapes(px_emitter *e);
void px_push(px_emitter *e, const bl_inst *inst);
void px_pop(px_emitter *e, const bl_inst *inst);
