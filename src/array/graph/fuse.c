/* Laying terms out as kernels: their entries, buffers and arguments, and the key that finds their code
 * without building any. A long computation is cut into pieces, of which the repeated ones share code. */
#include "array/graph/kernel.h"
#include "array/graph/routine.h"
#include "array/graph/walk.h"

enum {
    MOST_OPERATIONS = 4096,
    MOST_BINDINGS = 1024,
    LIGHT = 64, /* in weight */
    HEAVIEST_DOUBLED = 2048,
    MOST_REPEATS = 3, /* of computing a term that someone holds, before it is stored */

};

static bl_walk walk;
static bl_kernel kernel;

static bl_status say(bl_kernel *k, uint32_t word) { return BL_PUSH(k->key, word); }

static bl_status add_entry(bl_kernel *k, bl_term *t, bool leaf) {
    BL_TRY(BL_PUSH(k->entries, (bl_entry){.term = t, .leaf = leaf}));
    if (!t) return BL_OK;
    t->mark = k->mark;
    t->slot = (uint32_t)k->entries.count - 1;
    return BL_OK;
}

static bl_status bind(bl_kernel *k, uint32_t slot, bl_binding binding) {
    BL_TRY(BL_PUSH(k->bindings, binding));
    k->entries.items[slot].handle = (uint32_t)k->bindings.count - 1;
    return BL_OK;
}

/* --- Operands --- */

static bl_status bind_input(bl_kernel *k, bl_term *t) {
    if (k->entries.items[t->slot].handle) return BL_OK;
    return bind(k, t->slot, (bl_binding){BL_INPUT, t->type, .source = t});
}

/* Bools decide branches, so literal ones are part of the key. Other single values are arguments. */
static bl_status pass_leaf(bl_kernel *k, bl_term *t, bool bakes) {
    bl_entry *entry = &k->entries.items[t->slot];
    bool literal = t->kind == BL_LITERAL_TERM;
    if (t->kind == BL_COUNTER_TERM || (literal && t->type == BL_BOOL)) return BL_OK;
    if (!bl_is_passed(k, t)) {
        BL_TRY(bind_input(k, t));
        k->bindings.items[entry->handle].streamed = true;
        return BL_OK;
    }
    if (literal && bakes && bl_is_int(t->type) && !entry->baked) {
        entry->baked = true;
        BL_TRY(BL_PUSH(k->baked, t->slot));
        BL_TRY(BL_PUSH(k->baked, t->bits));
    }
    if (entry->param) return BL_OK;
    uint64_t bits = 0;
    BL_TRY(bl_term_peek(&bits, t, 0));
    entry->param = (uint32_t)k->args.count - 1;
    return BL_PUSH(k->args, bits);
}

static bl_status find_entry(bl_kernel *k, bl_term *t) {
    if (t->mark != k->mark) {
        BL_TRY(add_entry(k, t, true));
        bool known = t->kind == BL_LITERAL_TERM && t->type == BL_BOOL;
        uint32_t form = known ? (uint32_t)t->bits : t->kind == BL_COUNTER_TERM ? 2 : 3;
        if (form == 3 && !bl_is_passed(k, t)) form = t->size == 1 ? 5 : 4;
        BL_TRY(say(k, 1U << 31 | t->type << 8 | form));
    }
    return say(k, t->slot);
}

/* Division by a constant is several times faster, and a routine's integers bound its loops. */
static bool bakes(const bl_term *t, uint32_t index) {
    bool divides = t->op == BL_OP_sdiv || t->op == BL_OP_udiv || t->op == BL_OP_srem || t->op == BL_OP_urem;
    return t->kind == BL_CALL_NODE || (t->kind == BL_OP_TERM && divides && index == 1);
}

static bl_status add_operand(bl_kernel *k, const bl_term *t, uint32_t index) {
    bl_term *operand = t->operands[index];
    uint32_t use = bl_operand_use(t, index);
    BL_TRY(find_entry(k, operand));
    if (!k->entries.items[operand->slot].leaf) {
        operand->left--;
        return BL_OK;
    }
    if (use) return use & BL_CHANGES ? BL_OK : bind_input(k, operand);
    return pass_leaf(k, operand, bakes(t, index));
}

/* --- Terms --- */

/* The entry of the result has the handle, even if the result is dead. */
static bl_status bind_target(bl_kernel *k, const bl_term *node, uint32_t index) {
    bl_term *before = node->operands[index];
    uint32_t result = bl_memory_result(node, index), slot = node->slot + 1 + result;
    const bl_entry *earlier = &k->entries.items[before->slot];
    if (earlier->leaf) BL_TRY(bind(k, slot, (bl_binding){BL_TARGET, before->type, before, .once = true}));
    else k->entries.items[slot].handle = earlier->handle;
    bl_binding *target = &k->bindings.items[k->entries.items[slot].handle];
    target->uses |= bl_operand_use(node, index);
    target->distinct = node->distinct && earlier->leaf;
    bl_term_release(target->result);
    target->result = bl_term_retain(node->results[result]);
    return BL_OK;
}

static bl_status add_node(bl_kernel *k, const bl_term *node) {
    for (uint32_t i = 0; i < node->result_count; i++) {
        bl_term *result = node->results[i];
        BL_TRY(add_entry(k, result, false));
        if (result && result->visit != walk.visit) result->uses = result->left = 0;
    }
    for (uint32_t i = 0; i < node->operand_count; i++)
        if (bl_operand_use(node, i) & BL_CHANGES) BL_TRY(bind_target(k, node, i));
    BL_TRY(say(k, node->result_count));
    k->pace = BL_MAX(k->pace, bl_pace_of(node));
    k->accesses |= node->kind != BL_CALL_NODE || node->routine->has_memory;
    k->cannot_fault &= node->kind == BL_CALL_NODE && !node->routine->accesses;
    if (node->kind != BL_CALL_NODE) return BL_OK;
    const bl_routine *routine = node->routine;
    k->loops |= routine->loops;
    k->operations += routine->weight;
    for (int i = 0; i < 4; i++) BL_TRY(say(k, (uint32_t)(routine->hash[i / 2] >> i % 2 * 32)));
    return BL_OK;
}

static bl_status add_term(bl_kernel *k, bl_term *t) {
    if (t->kind == BL_COUNTER_TERM || !bl_is_lazy(t)) return find_entry(k, t);
    for (uint32_t i = 0; i < t->operand_count; i++) BL_TRY(add_operand(k, t, i));
    BL_TRY(add_entry(k, t, false));
    BL_TRY(say(k, 1U << 30 | t->any_order << 26 | t->fetches << 25 | t->distinct << 24 | t->op << 16 |
                      t->type << 8 | t->kind));
    k->operations++;
    k->weight += bl_term_weight(t);
    return bl_is_node(t) ? add_node(k, t) : BL_OK;
}

/* --- Outputs --- */

static const bl_term *node_of(const bl_term *t) { return t->kind == BL_RESULT_TERM ? t->operands[0] : t; }

static bool is_output(const bl_kernel *k, bl_term *t) {
    if (t->kind == BL_COUNTER_TERM) return t->visit == walk.visit && t->stored;
    if (!bl_is_lazy(t) || bl_is_node(t) || t->kind == BL_WRITTEN_TERM) return false;
    const bl_term *node = node_of(t);
    if (t->left || bl_has_effect(node)) return true;
    if (t->references <= t->uses || t->kind == BL_COPY_TERM || t->device != k->device) return false;
    if (node->kind == BL_CALL_NODE && node->routine->loops) return true;
    return t->uses && t->computed++ >= MOST_REPEATS;
}

static bl_status add_outputs(bl_kernel *k) {
    for (uint32_t slot = 0; slot < k->entries.count; slot++) {
        bl_term *t = k->entries.items[slot].term;
        if (!t || !is_output(k, t)) continue;
        bl_role role = t->kind == BL_SUM_TERM ? BL_TOTAL : BL_OUTPUT;
        BL_TRY(bind(k, slot, (bl_binding){role, t->type, .result = t, .once = bl_has_effect(node_of(t))}));
        t->references++;
        BL_TRY(say(k, 1U << 29 | (t->size != k->size) << 28 | slot));
    }
    return BL_OK;
}

/* A formula is one long chain of latencies, which several vectors can share. But only one vector has fast
 * gathers, and compiling takes longer with each. */
static uint32_t vectors_of(const bl_kernel *k) {
    if (k->size <= BL_MANY_LANES || k->loops || k->accesses || k->weight > HEAVIEST_DOUBLED) return 1;
    return k->weight <= LIGHT ? 4 : 2;
}

/* Takes terms from *next on until the kernel is full. */
static bl_status lay_out(bl_kernel *k, size_t *next, uint32_t size) {
    k->entries.count = k->args.count = k->key.count = k->baked.count = 0;
    k->size = size;
    k->mark = bl_fresh_id();
    k->weight = k->operations = 0;
    k->loops = k->accesses = false;
    k->find_nans = bl_graph_flag_is_set(BL_GRAPH_FIND_NANS);
    k->cannot_fault = !k->find_nans;
    k->pace = size == 1 ? BL_ONE_BY_ONE : BL_IN_PARALLEL;
    BL_TRY(BL_PUSH(k->bindings, (bl_binding){0}));
    BL_TRY(BL_PUSH(k->args, 0));
    BL_TRY(BL_PUSH(k->args, size));
    while (*next < walk.order.count && k->operations < MOST_OPERATIONS && k->bindings.count < MOST_BINDINGS)
        BL_TRY(add_term(k, walk.order.items[(*next)++]));
    BL_TRY(add_outputs(k));
    k->weight += k->bindings.count;
    if (k->device == BL_DEVICE_CUDA) return say(k, k->find_nans);
    k->vectors = vectors_of(k);
    bl_kernel_divide(k, bl_graph_threads());
    return say(k, k->vectors << 4 | k->find_nans << 3 | k->atomic << 2 | k->pace);
}

static void unbind(bl_kernel *k) {
    for (size_t i = 0; i < k->bindings.count; i++) {
        bl_term_release(k->bindings.items[i].result);
        bl_storage_release(k->bindings.items[i].storage);
    }
    k->bindings.count = 0;
}

/* Results enter a kernel with their node, and counters with their first user. */
static bl_status order_terms(bl_term *const *roots, size_t count) {
    bl_walk_begin(&walk);
    for (size_t i = 0; i < count; i++) {
        BL_TRY(bl_walk_add(&walk, roots[i]));
        roots[i]->stored = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < walk.order.count; i++) {
        bl_term *t = walk.order.items[i];
        t->left = t->uses + t->stored;
        bool comes_with_others = t->kind == BL_RESULT_TERM || t->kind == BL_WRITTEN_TERM ||
                                 (t->kind == BL_COUNTER_TERM && !t->stored);
        if (!comes_with_others) walk.order.items[kept++] = t;
    }
    walk.order.count = kept;
    return BL_OK;
}

bl_status bl_fuse_and_run(bl_term *const *roots, size_t count, uint32_t size) {
    kernel.device = roots[0]->device;
    bl_status status = order_terms(roots, count);
    for (size_t next = 0; status == BL_OK && next < walk.order.count;) {
        status = lay_out(&kernel, &next, size);
        if (status == BL_OK) status = bl_kernel_run(&kernel);
        unbind(&kernel);
    }
    bl_walk_end(&walk, true);
    return status;
}

void bl_fuse_clear(void) {
    bl_walk_end(&walk, false);
    BL_VECTOR_FREE(kernel.entries);
    BL_VECTOR_FREE(kernel.bindings);
    BL_VECTOR_FREE(kernel.args);
    BL_VECTOR_FREE(kernel.key);
    BL_VECTOR_FREE(kernel.baked);
}

void bl_fuse_abandon(void) {
    walk = (bl_walk){0};
    kernel = (bl_kernel){0};
}
