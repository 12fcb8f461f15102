/* Terms that reach across lanes: gathers, writes, sums, and whatever a host function does. */
#include "array/graph/contend.h"
#include "array/graph/trace.h"
#include "ir/eval.h"

#include <string.h>

/* Checks the operands of an access, and finds its number of lanes. */
static bl_status check_access(size_t *lanes, uint32_t count, const bl_term *index, const bl_term *mask) {
    if (count == 0 || count > BL_MAX_PACKET)
        return bl_fail(BL_INVALID, "a packet has 1 to %d values, not %u", BL_MAX_PACKET, count);
    if (index->type != BL_I32 || (mask && mask->type != BL_BOOL))
        return bl_fail(BL_INVALID, "an index must be a 32-bit integer, and a mask must be a bool");
    *lanes = index->size;
    return mask ? bl_size_join(lanes, mask->size) : BL_OK;
}

static bool is_off(const bl_term *mask) { return mask && mask->kind == BL_LITERAL_TERM && !mask->bits; }

static bl_device device_of_access(const bl_term *memory, const bl_term *index, const bl_term *mask) {
    return memory->device | index->device | (mask ? mask->device : BL_DEVICE_CPU);
}

/* `operands` starts as an access's do; a missing mask is filled in. */
static bl_status new_access(bl_term **node, bl_term_form form, bl_term **operands) {
    bl_term *on = NULL;
    if (!operands[BL_ARG_MASK]) {
        BL_TRY(bl_term_literal(&on, BL_BOOL, 1, 1));
        operands[BL_ARG_MASK] = on;
    }
    form.operands = operands;
    bl_status status = bl_term_new(node, &form);
    bl_term_release(on);
    return status;
}

/* --- Gathers --- */

static bl_status gather_single(bl_term **out, bl_term *source, bl_term *mask, size_t lanes) {
    if (!mask) return bl_term_broadcast(out, source, lanes);
    bl_term *steps[2] = {0};
    bl_status status = bl_term_literal(&steps[0], source->type, lanes, 0);
    if (status == BL_OK) status = BL_TERM_OP(&steps[1], select, mask, source, steps[0]);
    if (status == BL_OK) status = bl_term_broadcast(out, steps[1], lanes);
    bl_terms_release(steps, BL_COUNT(steps));
    return status;
}

static bl_status gather_packet(bl_term **out, uint32_t count, bl_term **operands, size_t lanes) {
    bl_type type = operands[BL_ARG_MEM]->type;
    bl_term *node = NULL;
    bl_term_form form = {BL_GATHER_NODE, type, .size = lanes, .operand_count = 3, .result_count = count};
    BL_TRY(new_access(&node, form, operands));
    bl_status status = bl_node_place(node);
    for (uint32_t k = 0; k < count && status == BL_OK; k++)
        status = bl_result_new(&out[k], node, k, BL_RESULT_TERM, type, lanes);
    bl_term_release(node);
    return status;
}

static bl_status gather(bl_term **out, uint32_t count, bl_term *source, bl_term *index, bl_term *mask) {
    size_t lanes = 0;
    BL_TRY(check_access(&lanes, count, index, mask));
    if (lanes == 0 || is_off(mask)) {
        for (uint32_t k = 0; k < count; k++) BL_TRY(bl_term_literal(&out[k], source->type, lanes, 0));
        return BL_OK;
    }
    bool written = source->kind == BL_OPEN_TERM || (source->kind == BL_PLACEHOLDER_TERM && source->memory);
    if (count == 1 && source->size == 1 && !written) return gather_single(out, source, mask, lanes);
    BL_TRY(bl_need_memory(source, "gather from"));
    return gather_packet(out, count, (bl_term *[]){source, index, mask}, lanes);
}

bl_status bl_term_gather(bl_term **out, uint32_t count, bl_term *source, bl_term *index, bl_term *mask) {
    BL_LOCKED;
    for (uint32_t k = 0; k < count; k++) out[k] = NULL;
    bl_status status = gather(out, count, source, index, mask);
    for (uint32_t k = 0; k < count && status == BL_OK; k++)
        status = bl_term_send(&out[k], device_of_access(source, index, mask));
    for (uint32_t k = 0; k < count && status != BL_OK; k++) {
        bl_term_release(out[k]);
        out[k] = NULL;
    }
    return status;
}

/* --- Writes --- */

static bool applies_to(bl_write_kind kind, bl_type type) {
    if (kind == BL_WRITE_ADD || kind == BL_WRITE_MUL) return type != BL_BOOL;
    if (kind >= BL_WRITE_UMIN && kind <= BL_WRITE_OR) return !bl_is_float(type);
    return kind <= BL_WRITE_SWAP_IF;
}

static bl_status check_scatter(size_t *lanes, const bl_term *target, bool fetches, const bl_scatter *s) {
    BL_TRY(check_access(lanes, s->count, s->index, s->mask));
    bool swaps = s->kind == BL_WRITE_SWAP_IF;
    if (!applies_to(s->kind, target->type))
        return bl_fail(BL_INVALID, "that kind of scatter does not apply to %s", bl_type_name(target->type));
    if ((fetches || swaps) && s->count > 1)
        return bl_fail(BL_INVALID, "a scatter that reads what was there cannot move packets");
    for (uint32_t k = 0; k < s->count + swaps; k++) {
        const bl_term *value = k < s->count ? s->values[k] : s->expected;
        if (!value || value->type != target->type)
            return bl_fail(BL_INVALID, "a scatter's values must have its target's type, %s",
                           bl_type_name(target->type));
        BL_TRY(bl_size_join(lanes, value->size));
    }
    return bl_need_memory(target, "scatter to");
}

/* Whether its lanes may go in no order, by atomics. Those move floats as their bits, which a routine's
 * derivative could not follow. */
static bool can_go_in_any_order(const bl_term *write) {
    uint32_t use = bl_operand_use(write, BL_ARG_MEM);
    if (write->device != BL_DEVICE_CUDA || write->distinct || use == BL_STORES || use == BL_ADDS)
        return false;
    bool floats = bl_is_float(write->type);
    if (floats && use != BL_FETCHES && bl_trace_current()) return false;
    bool commutes = !write->fetches && !floats && write->op != BL_WRITE_SWAP_IF;
    return commutes || !bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC);
}

static bl_status new_write(bl_term **node, bl_term *target, size_t lanes, bool fetches, const bl_scatter *s) {
    bl_term *operands[BL_ARG_VALUES + BL_MAX_PACKET + 1] = {target, s->index, s->mask};
    uint32_t count = BL_ARG_VALUES;
    for (uint32_t k = 0; k < s->count; k++) operands[count++] = s->values[k];
    if (s->kind == BL_WRITE_SWAP_IF) operands[count++] = s->expected;
    BL_TRY(new_access(node, (bl_term_form){BL_WRITE_NODE, target->type, s->kind, lanes, 0, NULL, count, 2},
                      operands));
    (*node)->distinct = s->distinct || s->index->kind == BL_COUNTER_TERM;
    (*node)->fetches = fetches;
    (*node)->any_order = can_go_in_any_order(*node);
    return BL_OK;
}

/* `results` are the write's. */
static bl_status scatter(bl_term *results[2], bl_term *target, size_t lanes, bool fetches,
                         const bl_scatter *s) {
    bool traced = bl_trace_current();
    if (traced) {
        BL_TRY(bl_trace_open(&target, target));
        results[BL_WRITE_MEMORY] = bl_term_retain(target);
    }
    bl_term *node = NULL;
    BL_TRY(new_write(&node, target, lanes, fetches, s));
    bl_status status = BL_OK;
    if (!traced)
        status = bl_result_new(results, node, BL_WRITE_MEMORY, BL_WRITTEN_TERM, target->type, target->size);
    if (status == BL_OK && fetches)
        status = bl_result_new(results + 1, node, BL_WRITE_PREVIOUS, BL_RESULT_TERM, target->type, lanes);
    if (status == BL_OK) status = bl_node_place(node);
    bl_term_release(node);
    return status;
}

static bl_device device_of_scatter(const bl_term *target, const bl_scatter *s) {
    bl_device device = device_of_access(target, s->index, s->mask);
    for (uint32_t k = 0; k < s->count; k++) device |= s->values[k]->device;
    return device;
}

static bl_status store_on_card(bl_term *results[2], bl_term *target, size_t lanes, const bl_scatter *s) {
    bl_scatter store = *s;
    bl_term *winners = NULL;
    BL_TRY(bl_contend(&winners, &store.distinct, s, target, lanes));
    if (winners) store.mask = winners;
    bl_status status = scatter(results, target, lanes, false, &store);
    bl_term_release(winners);
    return status;
}

/* Exposed memory never moves, so what was written to a copy of it comes back. */
static bl_status write_through(bl_term *exposed, bl_term **written) {
    const void *data = NULL;
    bl_device device = exposed->device;
    BL_TRY(bl_term_data_on(&data, *written, device));
    BL_TRY(bl_storage_copy(bl_storage_at(exposed->storage, device), device, (*written)->storage));
    bl_term_release(*written);
    *written = bl_term_retain(exposed);
    return BL_OK;
}

bl_status bl_term_scatter(bl_term **target, bl_term **previous, const bl_scatter *s) {
    BL_LOCKED;
    if (previous) *previous = NULL;
    bl_term *old = *target, *results[2] = {0};
    size_t lanes = 0;
    BL_TRY(check_scatter(&lanes, old, previous, s));
    if (lanes == 0 || is_off(s->mask))
        return previous ? bl_literal_on(previous, old->type, lanes, 0, device_of_scatter(old, s)) : BL_OK;
    bool contends = s->kind == BL_WRITE_STORE && !previous && device_of_scatter(old, s) == BL_DEVICE_CUDA &&
                    !bl_trace_current();
    bl_status status =
        contends ? store_on_card(results, old, lanes, s) : scatter(results, old, lanes, previous, s);
    bool exposed = old->kind == BL_DATA_TERM && bl_storage_is_exposed(old->storage);
    if (status == BL_OK && exposed && !bl_trace_current()) status = write_through(old, results);
    if (status != BL_OK) {
        bl_terms_release(results, BL_COUNT(results));
        return status;
    }
    bl_term_release(old);
    *target = results[BL_WRITE_MEMORY];
    if (previous) *previous = results[BL_WRITE_PREVIOUS];
    return BL_OK;
}

/* --- Whole arrays --- */

static bl_status new_whole(bl_term **out, const bl_term_form *form, const char *what) {
    for (uint32_t i = 0; i < form->operand_count; i++) BL_TRY(bl_need_whole(form->operands[i], what));
    BL_TRY(bl_term_new(out, form));
    if (!(*out)->waits) (*out)->scope = 0;
    return BL_OK;
}

static bl_status sum_widened(bl_term **out, bl_term *term) {
    bl_term *steps[2] = {0};
    bl_type wide = bl_is_float(term->type) ? BL_F32 : BL_I32;
    bl_status status = bl_term_cast(&steps[0], BL_OP_convert, wide, term);
    if (status == BL_OK)
        status = new_whole(&steps[1], &(bl_term_form){BL_SUM_TERM, wide, 0, 1, 0, steps, 1, 0}, "sum");
    if (status == BL_OK) status = bl_term_cast(out, BL_OP_convert, term->type, steps[1]);
    bl_terms_release(steps, BL_COUNT(steps));
    return status;
}

bl_status bl_term_sum(bl_term **out, bl_term *term) {
    BL_LOCKED;
    *out = NULL;
    bl_type type = term->type;
    if (type == BL_BOOL) return bl_fail(BL_INVALID, "bools cannot be summed");
    if (term->size == 1) return bl_term_hold(out, term);
    if (term->size == 0) return bl_literal_on(out, type, 1, 0, term->device);
    if (term->kind == BL_LITERAL_TERM) {
        uint64_t bits = term->bits * term->size;
        if (bl_is_float(type))
            bits = bl_bits_of_double(type, bl_double_of_bits(type, term->bits) * term->size);
        return bl_literal_on(out, type, 1, bits, term->device);
    }
    if (bl_type_size(type) < 4) return sum_widened(out, term);
    return new_whole(out, &(bl_term_form){BL_SUM_TERM, type, 0, 1, 0, &term, 1, 0}, "sum");
}

bl_status bl_term_host(bl_term **out, bl_type type, size_t size, const bl_host_job *job) {
    BL_LOCKED;
    *out = NULL;
    if (size == 0 || type >= BL_MEM) return bl_term_literal(out, type, 0, 0);
    bl_host *host = bl_alloc(1, sizeof *host + job->settings_size);
    if (!host) return BL_NO_MEMORY;
    host->name = job->name;
    host->run = job->run;
    host->run_on_card = job->run_on_card;
    if (job->settings_size) memcpy(host->settings, job->settings, job->settings_size);
    bl_term_form form = {BL_HOST_TERM, type, 0, size, 0, job->operands, job->operand_count, 0};
    bl_status status = new_whole(out, &form, "reduce or rearrange");
    if (status == BL_OK) (*out)->host = host;
    else bl_free(host);
    return status;
}
