/* The life of a term, and the table in which equal ones meet. */
#include "array/graph/term.h"

#include "array/graph/routine.h"

#include <string.h>

enum { MOST_SPARES = __has_feature(address_sanitizer) ? 0 : 4096, FIRST_BUCKETS = 1024 };

enum { MATH_WEIGHT = 16, ACCESS_WEIGHT = 16, LOOP_WEIGHT = 64 };

bl_terms bl_pending;

static uint64_t last_id;
static size_t alive, spare_count, shared_count, bucket_count;
static bl_term *spares, **buckets;

uint64_t bl_fresh_id(void) { return ++last_id; }
size_t bl_terms_alive(void) { return alive; }

/* --- Equal terms --- */

static bl_term_form form_of(const bl_term *t) {
    return (bl_term_form){t->kind, t->type, t->op, t->size, t->bits, t->operands, t->operand_count, 0};
}

static bl_term **bucket_of(const bl_term_form *form) {
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (form->bits ^ form->bits >> 32) * odd;
    hash += (uint64_t)form->size << 24 | form->op << 16 | form->type << 8 | form->kind;
    for (uint32_t i = 0; i < form->operand_count; i++) hash = hash * odd + (uintptr_t)form->operands[i];
    return &buckets[(hash * odd) >> (64 - __builtin_ctzll(bucket_count))];
}

static bool matches(const bl_term *t, const bl_term_form *form) {
    if (t->kind != form->kind || t->type != form->type || t->op != form->op || t->size != form->size ||
        t->bits != form->bits)
        return false;
    for (uint32_t i = 0; i < form->operand_count; i++)
        if (t->operands[i] != form->operands[i]) return false;
    return true;
}

static void insert(bl_term *t) {
    bl_term_form form = form_of(t);
    bl_term **bucket = bucket_of(&form);
    t->next = *bucket;
    *bucket = t;
}

static void unshare(bl_term *t) {
    bl_term_form form = form_of(t);
    bl_term **link = bucket_of(&form);
    while (*link != t) link = &(*link)->next;
    *link = t->next;
    t->shared = false;
    shared_count--;
}

static bl_status grow_table(void) {
    size_t old_count = bucket_count, count = BL_MAX(4 * old_count, FIRST_BUCKETS);
    bl_term **old = buckets, **fresh = BL_ALLOC(bl_term *, count);
    if (!fresh) return BL_NO_MEMORY;
    buckets = fresh;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        for (bl_term *t; (t = old[i]);) {
            old[i] = t->next;
            insert(t);
        }
    bl_free((void *)old);
    return BL_OK;
}

bl_status bl_term_share(bl_term **out, const bl_term_form *form) {
    *out = NULL;
    if (shared_count >= bucket_count) BL_TRY(grow_table());
    for (bl_term *t = *bucket_of(form); t; t = t->next)
        if (matches(t, form)) {
            t->references++;
            *out = t;
            return BL_OK;
        }
    BL_TRY(bl_term_new(out, form));
    insert(*out);
    (*out)->shared = true;
    shared_count++;
    return BL_OK;
}

/* --- Birth --- */

static bl_status take_operand(bl_term *t, bl_term *operand) {
    if (operand->kind == BL_DATA_TERM) BL_TRY(bl_term_hold(&operand, operand));
    else operand->references++;
    t->operands[t->operand_count++] = operand;
    t->scope = BL_MAX(t->scope, operand->scope);
    t->symbolic |= operand->symbolic;
    t->waits |= operand->waits;
    t->device |= operand->device;
    return BL_OK;
}

static bl_status link_term(bl_term *t, const bl_term_form *form) {
    if (form->result_count || form->operand_count > BL_COUNT(t->few)) {
        bl_term **links = BL_ALLOC(bl_term *, (size_t)form->operand_count + form->result_count);
        if (!links) return BL_NO_MEMORY;
        t->operands = links;
        t->results = links + form->operand_count;
        t->result_count = form->result_count;
    }
    for (uint32_t i = 0; i < form->operand_count; i++) BL_TRY(take_operand(t, form->operands[i]));
    return BL_OK;
}

bl_status bl_term_new(bl_term **out, const bl_term_form *form) {
    *out = NULL;
    if (form->size > BL_MAX_TERM_SIZE)
        return bl_fail(BL_NO_MEMORY, "out of memory: an array of %zu elements is larger than the limit, %d",
                       form->size, BL_MAX_TERM_SIZE);
    /* Only what can fault, take memory or make a NaN is worth asking the hook about. */
    bool placed = form->kind != BL_LITERAL_TERM || form->size > 1;
    bl_place place = placed ? bl_graph_place() : (bl_place){0};
    bl_term *t = spares ? spares : BL_ALLOC(bl_term, 1);
    if (!t) return BL_NO_MEMORY;
    if (t == spares) spares = t->next, spare_count--;
    *t = (bl_term){.references = 1, .size = (uint32_t)form->size, .kind = form->kind, .type = form->type};
    t->op = form->op;
    if (form->kind <= BL_COUNTER_TERM) t->device = form->op;
    t->bits = form->bits;
    t->operands = t->few;
    t->place = place;
    alive++;
    bl_status status = link_term(t, form);
    t->id = bl_fresh_id();
    if (status == BL_OK) *out = t;
    else bl_term_release(t);
    return status;
}

bl_status bl_result_new(bl_term **out, bl_term *node, uint32_t index, bl_term_kind kind, bl_type type,
                        size_t size) {
    BL_TRY(bl_term_new(out, &(bl_term_form){kind, type, 0, size, index, &node, 1, 0}));
    node->results[index] = *out;
    return BL_OK;
}

bl_status bl_pending_add(bl_term *term) {
    if (term->pending) return BL_OK;
    BL_TRY(BL_PUSH(bl_pending, term));
    term->pending = (uint32_t)bl_pending.count;
    return BL_OK;
}

/* --- Death --- */

static void forget_pending(bl_term *t) {
    bl_term *last = bl_pending.items[--bl_pending.count];
    bl_pending.items[t->pending - 1] = last;
    last->pending = t->pending;
    t->pending = 0;
}

static void drop(bl_term *t, bl_term **dead) {
    if (!t || --t->references) return;
    if (t->shared) unshare(t);
    t->next = *dead;
    *dead = t;
}

/* Lets go of all that it holds. What dies of that joins `dead`, so that nothing recurses. */
static void strip(bl_term *t, bl_term **dead) {
    if (t->shared) unshare(t);
    if (t->pending) forget_pending(t);
    switch (t->kind) {
    case BL_DATA_TERM: bl_storage_release(t->storage); break;
    case BL_HOST_TERM: bl_free(t->host); break;
    case BL_CALL_NODE: bl_routine_release(t->routine); break;
    case BL_PLACEHOLDER_TERM: drop(t->memory, dead); break;
    case BL_RESULT_TERM:
    case BL_WRITTEN_TERM:
        if (t->operands[0]) t->operands[0]->results[t->bits] = NULL;
        break;
    default: break;
    }
    for (uint32_t i = 0; i < t->operand_count; i++) drop(t->operands[i], dead);
    if (t->operands != t->few) bl_free((void *)t->operands);
}

static void bury(bl_term *dead) {
    for (bl_term *t; (t = dead);) {
        dead = t->next;
        strip(t, &dead);
        alive--;
        if (spare_count == MOST_SPARES) bl_free(t);
        else t->next = spares, spares = t, spare_count++;
    }
}

void bl_term_release(bl_term *term) {
    if (!term) return;
    BL_LOCKED;
    bl_term *dead = NULL;
    drop(term, &dead);
    bury(dead);
}

void bl_terms_release(bl_term *const *terms, size_t count) {
    for (size_t i = 0; i < count; i++) bl_term_release(terms[i]);
}

void bl_term_reset(bl_term *term, bl_term_kind kind) {
    bl_term *dead = NULL;
    strip(term, &dead);
    term->kind = kind;
    term->operands = term->few;
    term->operand_count = term->result_count = 0;
    term->bits = term->scope = 0;
    term->symbolic = term->waits = term->ready = false;
    bury(dead);
}

void bl_term_settle(bl_term *term, bl_storage *storage) {
    bl_term_reset(term, BL_DATA_TERM);
    term->storage = storage;
}

void bl_terms_clear(void) {
    for (bl_term *t; (t = spares);) {
        spares = t->next;
        bl_free(t);
    }
    spare_count = 0;
    if (alive) return;
    bl_free((void *)buckets);
    buckets = NULL;
    bucket_count = 0;
    BL_VECTOR_FREE(bl_pending);
}

/* --- Questions --- */

bl_term *bl_term_retain(bl_term *term) {
    BL_LOCKED;
    if (term) term->references++;
    return term;
}

bl_type bl_term_type(const bl_term *term) { return term->type; }
size_t bl_term_size(const bl_term *term) { return term->size; }
bl_place bl_term_place(const bl_term *term) { return term->place; }
bl_device bl_term_device(const bl_term *term) { return term->device; }
uint64_t bl_term_id(const bl_term *term) { return term->id; }

uint32_t bl_term_references(const bl_term *term) {
    BL_LOCKED;
    return term->references;
}

bl_term_state bl_term_state_of(const bl_term *term) {
    BL_LOCKED;
    if (term->symbolic) return BL_TERM_SYMBOLIC;
    if (term->kind == BL_WRITTEN_TERM || term->kind == BL_OPEN_TERM) return BL_TERM_WRITTEN;
    return bl_is_lazy(term) ? BL_TERM_LAZY : term->kind == BL_DATA_TERM ? BL_TERM_EVALUATED : BL_TERM_LITERAL;
}

bool bl_term_is_literal(const bl_term *term, uint64_t *bits) {
    BL_LOCKED;
    if (term->kind == BL_LITERAL_TERM && bits) *bits = term->bits;
    return term->kind == BL_LITERAL_TERM;
}

bl_status bl_size_join(size_t *size, size_t other) {
    if (*size != 1 && other != 1 && other != *size)
        return bl_fail(BL_INVALID, "arrays of incompatible sizes, %zu and %zu, cannot be combined", *size,
                       other);
    if (other != 1) *size = other;
    return BL_OK;
}

static uint32_t write_use(const bl_term *write) {
    if (write->op == BL_WRITE_ADD && write->type != BL_F16) return write->fetches ? BL_FETCHES : BL_ADDS;
    return write->op == BL_WRITE_STORE && !write->fetches ? BL_STORES : BL_LOADS | BL_STORES;
}

uint32_t bl_operand_use(const bl_term *term, uint32_t index) {
    switch (term->kind) {
    case BL_HOST_TERM: return BL_LOADS;
    case BL_GATHER_NODE: return index == BL_ARG_MEM ? BL_LOADS : 0;
    case BL_WRITE_NODE: return index == BL_ARG_MEM ? write_use(term) : 0;
    case BL_CALL_NODE: return term->routine->uses[index];
    default: return 0;
    }
}

/* The CPU gives each thread a copy to add to, but the card has only atomics. */
static bool adds_in_order(const bl_term *node, const bl_term *target) {
    return node->device == BL_DEVICE_CUDA && bl_is_float(target->type) &&
           bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC);
}

bl_pace bl_pace_of(const bl_term *term) {
    bl_pace pace = BL_IN_PARALLEL;
    if (!bl_has_effect(term) || term->distinct || term->any_order) return pace;
    for (uint32_t i = 0; i < term->operand_count; i++) {
        uint32_t uses = bl_operand_use(term, i);
        if (!(uses & BL_CHANGES) || (uses == BL_ADDS && !adds_in_order(term, term->operands[i]))) continue;
        pace = BL_MAX(pace, uses & BL_LOADS ? BL_ONE_BY_ONE : BL_IN_ORDER);
    }
    return pace;
}

uint32_t bl_term_weight(const bl_term *term) {
    if (term->kind == BL_CALL_NODE) return term->routine->weight * (term->routine->loops ? LOOP_WEIGHT : 1);
    if (bl_is_node(term)) return ACCESS_WEIGHT;
    return term->kind == BL_OP_TERM && bl_op_is(term->op, BL_IS_MATH) ? MATH_WEIGHT : 1;
}

bool bl_has_effect(const bl_term *term) {
    return term->kind == BL_WRITE_NODE || (term->kind == BL_CALL_NODE && term->routine->writes);
}
