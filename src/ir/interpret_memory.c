/* A value's bytes are the first of its 64-bit slot, as every target is little-endian. */
#include "ir/interpret_memory.h"

#include "base/memory.h"
#include "ir/eval.h"
#include "ir/half.h"

#include <string.h>

void *bl_machine_allocate(bl_machine *m, size_t count, size_t size) {
    bl_must(BL_RESERVE(m->blocks, m->block_capacity, m->block_count + 1));
    void *data = bl_alloc(count, size);
    if (!data) bl_rethrow(BL_NO_MEMORY);
    m->blocks[m->block_count++] = (bl_span){data, 0};
    return data;
}

void bl_machine_release(bl_machine *m, size_t block_count) {
    while (m->block_count > block_count) bl_free(m->blocks[--m->block_count].data);
}

uint64_t bl_machine_local(bl_machine *m, uint64_t bytes) {
    bl_machine_allocate(m, BL_MAX(bytes, 1), 1);
    m->blocks[m->block_count - 1].size = bytes;
    return (uint64_t)m->block_count << 32;
}

static bl_span span_of(const bl_machine *m, uint64_t mem) {
    uint64_t block = mem >> 32;
    if (block) return block <= m->block_count ? m->blocks[block - 1] : (bl_span){0};
    return mem < m->launch->buffer_count ? m->launch->buffers[mem] : (bl_span){0};
}

uint32_t bl_machine_size(const bl_machine *m, uint64_t mem, uint64_t element_size) {
    return BL_MIN(span_of(m, mem).size / element_size, 1U << 31);
}

static uint64_t read_bits(const void *address, uint32_t size) {
    uint64_t bits = 0;
    memcpy(&bits, address, size);
    return bits;
}

static uint64_t sum(bl_type type, uint64_t a, uint64_t b) {
    if (type == BL_F16) return bl_add_halves(a, b);
    return bl_eval(bl_is_float(type) ? BL_OP_add : BL_OP_iadd, type, type, (uint64_t[3]){a, b});
}

#define ADD_ATOMICALLY(word) \
    { \
        word old = __atomic_load_n((word *)address, __ATOMIC_RELAXED); \
        while (!__atomic_compare_exchange_n((word *)address, &old, (word)sum(type, old, bits), true, \
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED)) { \
        } \
        return old; \
    }

/* Gives what was there. */
static uint64_t add_to(void *address, bl_type type, uint64_t bits) {
    switch (bl_type_size(type)) {
    case 1: ADD_ATOMICALLY(uint8_t)
    case 2: ADD_ATOMICALLY(uint16_t)
    case 4: ADD_ATOMICALLY(uint32_t)
    default: ADD_ATOMICALLY(uint64_t)
    }
}

#define SWAP_ATOMICALLY(word) return __sync_val_compare_and_swap((word *)address, (word)expected, (word)bits)

/* Gives what was there. */
static uint64_t swap(void *address, uint32_t size, uint64_t expected, uint64_t bits) {
    switch (size) {
    case 1: SWAP_ATOMICALLY(uint8_t);
    case 2: SWAP_ATOMICALLY(uint16_t);
    case 4: SWAP_ATOMICALLY(uint32_t);
    default: SWAP_ATOMICALLY(uint64_t);
    }
}

/* The address of a lane's first value, or NULL after a fault. */
static char *locate(const bl_frame *f, const bl_inst *inst, uint32_t lane, uint32_t index) {
    uint64_t mem = bl_lane_bits(f, inst->args[BL_ARG_MEM], lane);
    uint32_t unit = bl_type_size(bl_access_type(inst)), size = bl_machine_size(f->machine, mem, unit);
    for (uint64_t k = 0, at = index; k < bl_access_count(inst); k++, at += inst->bits) {
        if (at < size) continue;
        bl_launch_fault(f->machine->launch, lane, (uint32_t)at, size, inst->place);
        return NULL;
    }
    return (char *)span_of(f->machine, mem).data + (size_t)index * unit;
}

/* Moves value k of a lane, whose first value is at `first`, or NULL if the lane is off. */
static void move(const bl_frame *f, const bl_inst *inst, uint32_t lane, uint32_t k, char *first) {
    uint32_t unit = bl_type_size(bl_access_type(inst));
    char *address = first ? first + k * inst->bits * unit : NULL;
    uint64_t result = 0;
    if (address && inst->op == BL_OP_load) result = read_bits(address, unit);
    else if (address) {
        bl_value value = inst->args[BL_ARG_VALUES + k];
        uint64_t bits = bl_lane_bits(f, value, lane);
        if (inst->op == BL_OP_store) memcpy(address, &bits, unit);
        else if (inst->op == BL_OP_compare_swap)
            result = swap(address, unit, bits, bl_lane_bits(f, inst->args[BL_ARG_VALUES + 1], lane));
        else result = add_to(address, value->type, bits);
    }
    if (inst->result_count) bl_slots(f, inst->results[k])[lane] = result;
}

void bl_run_access(const bl_frame *f, const bl_inst *inst) {
    bool in_a_row = inst->flags & (BL_CONTIGUOUS | BL_PACKED);
    uint32_t lanes = in_a_row ? f->width : 1, count = bl_access_count(inst), rank = 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) lanes = BL_MAX(lanes, bl_lane_count(f, inst->args[i]));
    char *firsts[BL_MAX_WIDTH];
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint32_t index = bl_lane_bits(f, inst->args[BL_ARG_INDEX], lane);
        if (in_a_row) index += inst->flags & BL_PACKED ? rank : lane;
        bool on = bl_lane_bits(f, inst->args[BL_ARG_MASK], lane);
        firsts[lane] = on ? locate(f, inst, lane, index) : NULL;
        rank += on;
    }
    for (uint32_t k = 0; in_a_row && k < count; k++)
        for (uint32_t lane = 0; lane < lanes; lane++) move(f, inst, lane, k, firsts[lane]);
    for (uint32_t lane = 0; !in_a_row && lane < lanes; lane++)
        for (uint32_t k = 0; k < count; k++) move(f, inst, lane, k, firsts[lane]);
}

/* A mem keeps its whole slot, since it may be a local. */
static uint32_t taped_size(bl_value v) {
    return v->type == BL_MEM ? sizeof(uint64_t) : bl_type_size(v->type);
}

static size_t record_size(const bl_frame *f, const bl_value *values, uint32_t count) {
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++) size += taped_size(values[i]) * bl_lane_count(f, values[i]);
    return size;
}

void bl_run_push(const bl_frame *f, const bl_inst *inst) {
    bl_tape *tape = &f->machine->launch->tapes[inst->bits % BL_TAPE_COUNT];
    size_t size = record_size(f, inst->args, inst->arg_count);
    if ((size_t)(tape->end - tape->next) < size) bl_must(bl_tape_grow(tape, size));
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        bl_value v = inst->args[i];
        for (uint32_t lane = 0; lane < bl_lane_count(f, v); lane++, tape->next += taped_size(v))
            memcpy(tape->next, &(uint64_t){bl_lane_bits(f, v, lane)}, taped_size(v));
    }
}

void bl_run_pop(const bl_frame *f, const bl_inst *inst) {
    bl_tape *tape = &f->machine->launch->tapes[inst->bits % BL_TAPE_COUNT];
    bool empty = (size_t)(tape->next - tape->start) < record_size(f, inst->results, inst->result_count);
    for (uint32_t i = inst->result_count; i-- > 0;) {
        bl_value v = inst->results[i];
        for (uint32_t lane = bl_lane_count(f, v); lane-- > 0;)
            bl_slots(f, v)[lane] = empty ? 0 : read_bits(tape->next -= taped_size(v), taped_size(v));
    }
}
