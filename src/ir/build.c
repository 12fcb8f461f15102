#include "ir/build.h"

#include "ir/eval.h"
#include "ir/fold.h"

#include <string.h>

/* One of the two is set. */
typedef struct bl_known {
    uint64_t hash;
    bl_value constant;
    bl_inst *inst;
} bl_known;

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static bool is_taken(const bl_known *slot) { return slot->constant || slot->inst; }

static bl_known *probe(const bl_builder *b, uint64_t hash, uint32_t step) {
    return &b->known[(hash + step) & (b->known_capacity - 1)];
}

/* Keeps the table at most half full, so that a probe ends and the slot it finds stays put. */
static void make_room(bl_builder *b) {
    if (2 * (b->known_count + 1) <= b->known_capacity) return;
    bl_known *old = b->known;
    uint32_t old_capacity = b->known_capacity;
    b->known_capacity = BL_MAX(4 * old_capacity, 64);
    b->known = BL_NEW(b->scratch, bl_known, b->known_capacity);
    for (uint32_t i = 0; i < old_capacity; i++) {
        if (!is_taken(&old[i])) continue;
        uint32_t step = 0;
        while (is_taken(probe(b, old[i].hash, step))) step++;
        *probe(b, old[i].hash, step) = old[i];
    }
}

static bl_value new_value(bl_builder *b, struct bl_definition definition) {
    bl_value v = BL_NEW(&b->func->draft, struct bl_definition, 1);
    *v = definition;
    v->id = b->id_count++;
    return v;
}

static bl_value *copy_values(bl_builder *b, const bl_value *values, uint32_t count) {
    bl_value *copy = BL_NEW(&b->func->draft, bl_value, count);
    for (uint32_t i = 0; i < count; i++) copy[i] = values[i];
    return copy;
}

static bl_value literal(bl_builder *b, bl_value_kind kind, bl_type type, uint64_t bits) {
    make_room(b);
    uint64_t hash = mix(mix(kind * BL_TYPE_COUNT + type, 0), bits);
    for (uint32_t step = 0;; step++) {
        bl_known *slot = probe(b, hash, step);
        bl_value v = slot->constant;
        if (v && v->kind == kind && v->type == type && v->bits == bits) return v;
        if (is_taken(slot)) continue;
        *slot = (bl_known){
            hash, new_value(b, (struct bl_definition){.type = type, .kind = kind, .bits = bits}), NULL};
        b->known_count++;
        return slot->constant;
    }
}

bl_value bl_constant(bl_builder *b, bl_type type, uint64_t bits) {
    return literal(b, BL_CONSTANT, type, bits & bl_all_ones(type));
}

bl_value bl_float(bl_builder *b, bl_type type, double value) {
    return bl_constant(b, type, bl_bits_of_double(type, value));
}

bl_value bl_undefined(bl_builder *b, bl_type type) { return literal(b, BL_UNDEFINED, type, 0); }

bl_region *bl_open(bl_builder *b) {
    uint32_t depth = b->region ? b->region->depth + 1 : 0;
    if (depth >= BL_MAX_NESTING)
        bl_throw(BL_UNSUPPORTED, "%s nests more than %d branches and loops", b->func->name, BL_MAX_NESTING);
    bl_region *region = BL_NEW(&b->func->draft, bl_region, 1);
    *region = (bl_region){.id = b->id_count++, .depth = depth, .parent = b->region, .open = true};
    return b->region = region;
}

static bl_region *open_with(bl_builder *b, const bl_type *types, uint32_t count) {
    bl_region *region = bl_open(b);
    region->params = BL_NEW(&b->func->draft, bl_value, count);
    region->param_count = count;
    for (uint32_t i = 0; i < count; i++)
        region->params[i] = new_value(
            b, (struct bl_definition){.type = types[i], .kind = BL_PARAMETER, .index = i, .region = region});
    return region;
}

bl_region *bl_open_loop(bl_builder *b, bl_values initial) {
    bl_region *body = open_with(b, bl_types_of(b, initial), initial.count);
    for (uint32_t i = 0; i < initial.count; i++) body->params[i]->varying = initial.items[i]->varying;
    return body;
}

bl_region *bl_close(bl_builder *b, bl_values yields) {
    bl_region *region = b->region;
    region->yields = copy_values(b, yields.items, yields.count);
    region->yield_count = yields.count;
    region->open = false;
    b->region = region->parent;
    return region;
}

bl_value *bl_begin(bl_builder *b, bl_func *func) {
    bl_arena_clear(&func->draft);
    *b = (bl_builder){.func = func, .scratch = &func->scratch, .width = func->width};
    bl_value *params = open_with(b, func->signature.params, func->signature.param_count)->params;
    for (uint64_t left = func->read_only; left; left &= left - 1)
        params[__builtin_ctzll(left)]->bits = BL_READ_ONLY;
    return params;
}

void bl_finish(bl_builder *b, bl_values results) {
    bl_func *f = b->func;
    f->body = bl_close(b, results);
    f->id_count = b->id_count;
    f->width = b->width;
    bl_arena_clear(&f->scratch);
    bl_arena_clear(&f->arena);
    f->arena = f->draft;
    f->draft = (bl_arena){0};
}

static bool result_varies(const bl_inst *inst, uint32_t index) {
    if (inst->op == BL_OP_loop) return inst->regions[0]->params[index]->varying;
    if (bl_op_is(inst->op, BL_GIVES_UNIFORM)) return false;
    bool varies = bl_op_is(inst->op, BL_GIVES_VARYING) || inst->flags & BL_CONTIGUOUS;
    for (uint32_t i = 0; i < inst->arg_count; i++) varies |= inst->args[i]->varying;
    for (uint32_t i = 0; i < inst->region_count; i++) varies |= inst->regions[i]->yields[index]->varying;
    return varies;
}

static bl_inst *append(bl_builder *b, const bl_inst *form, const bl_type *types) {
    bl_arena *arena = &b->func->draft;
    bl_region *region = b->region;
    bl_inst *inst = BL_NEW(arena, bl_inst, 1);
    *inst = *form;
    inst->id = b->id_count++;
    inst->place = b->place;
    inst->args = copy_values(b, form->args, form->arg_count);
    inst->regions = BL_NEW(arena, bl_region *, form->region_count);
    for (uint32_t i = 0; i < form->region_count; i++) (inst->regions[i] = form->regions[i])->owner = inst;
    inst->results = BL_NEW(arena, bl_value, form->result_count);
    for (uint32_t i = 0; i < form->result_count; i++) {
        struct bl_definition result = {.type = types[i], .index = i, .inst = inst, .region = region};
        result.varying = result_varies(inst, i);
        inst->results[i] = new_value(b, result);
    }
    inst->parent = region;
    inst->previous = region->last;
    inst->next = NULL;
    *(region->last ? &region->last->next : &region->first) = inst;
    return region->last = inst;
}

static bool matches(const bl_inst *inst, const bl_inst *form, const bl_type *types) {
    if (inst->op != form->op || inst->flags != form->flags || inst->bits != form->bits ||
        inst->result_count != form->result_count)
        return false;
    for (uint32_t i = 0; i < form->arg_count; i++)
        if (inst->args[i] != form->args[i]) return false;
    for (uint32_t i = 0; i < form->result_count; i++)
        if (inst->results[i]->type != types[i]) return false;
    return true;
}

/* The open regions are exactly those around the cursor, so an equal instruction in one is in scope. */
static bl_inst *find_or_append(bl_builder *b, const bl_inst *form, const bl_type *types) {
    make_room(b);
    uint64_t hash = mix(form->op, types[0]);
    for (uint32_t i = 0; i < form->arg_count; i++) hash = mix(hash, form->args[i]->id);
    for (uint32_t step = 0;; step++) {
        bl_known *slot = probe(b, hash, step);
        if (!is_taken(slot)) b->known_count++;
        else if (slot->hash != hash || !slot->inst || !matches(slot->inst, form, types)) continue;
        else if (slot->inst->parent->open) return slot->inst;
        *slot = (bl_known){.hash = hash, .inst = append(b, form, types)};
        return slot->inst;
    }
}

bl_value *bl_emit(bl_builder *b, const bl_inst *form, const bl_type *types) {
    if (b->verbatim) return append(b, form, types)->results;
    bl_value *folded = bl_fold(b, form, types);
    if (folded) return folded;
    bool repeatable = form->result_count > 0 && bl_is_repeatable(form);
    bl_value *results = (repeatable ? find_or_append(b, form, types) : append(b, form, types))->results;
    return form->op == BL_OP_if || form->op == BL_OP_switch ? bl_fold_branch(b, b->region->last) : results;
}

static bl_value emit_one(bl_builder *b, bl_inst form, bl_type type) {
    form.result_count = 1;
    return bl_emit(b, &form, &type)[0];
}

static bl_type result_type(bl_op op, const bl_value args[3]) {
    if (bl_op_is(op, BL_IS_TEST)) return BL_BOOL;
    switch (op) {
    case BL_OP_select: return args[1]->type;
    case BL_OP_handle:
    case BL_OP_lane:
    case BL_OP_rank:
    case BL_OP_count: return BL_I32;
    default: return args[0]->type;
    }
}

bl_value bl_apply(bl_builder *b, bl_op op, const bl_value args[3]) {
    bl_value copy[3] = {args[0], args[1], args[2]};
    return emit_one(b, (bl_inst){.op = op, .args = copy, .arg_count = bl_ops[op].arg_count},
                    result_type(op, args));
}

bl_value bl_cast(bl_builder *b, bl_op op, bl_type type, bl_value value) {
    return value->type == type ? value
                               : emit_one(b, (bl_inst){.op = op, .args = &value, .arg_count = 1}, type);
}

bl_value bl_not(bl_builder *b, bl_value value) {
    return BL_OP(b, xor, value, bl_constant(b, value->type, UINT64_MAX));
}

bl_value bl_buffer(bl_builder *b, bl_value handle, uint32_t flags) {
    return emit_one(b, (bl_inst){.op = BL_OP_buffer, .flags = flags, .args = &handle, .arg_count = 1},
                    BL_MEM);
}

bl_value bl_raw(bl_builder *b, bl_value pointer, uint32_t flags) {
    return emit_one(b, (bl_inst){.op = BL_OP_raw, .flags = flags, .args = &pointer, .arg_count = 1}, BL_MEM);
}

bl_value bl_local(bl_builder *b, uint64_t bytes, uint32_t flags) {
    return emit_one(b, (bl_inst){.op = BL_OP_local, .flags = flags, .bits = bytes}, BL_MEM);
}

bl_value bl_load(bl_builder *b, bl_type type, bl_value mem, bl_value index) {
    bl_value args[] = {mem, index, bl_bool(b, true)};
    return emit_one(b, (bl_inst){.op = BL_OP_load, .bits = 1, .args = args, .arg_count = 3}, type);
}

void bl_write(bl_builder *b, bl_op op, bl_value mem, bl_value index, bl_value value) {
    bl_value args[] = {mem, index, bl_bool(b, true), value};
    bl_emit(b, &(bl_inst){.op = op, .bits = 1, .args = args, .arg_count = 4}, NULL);
}

bl_value *bl_call(bl_builder *b, bl_func *callee, bl_values args) {
    bl_inst form = {.op = BL_OP_call, .callee = callee, .args = args.items, .arg_count = args.count};
    form.result_count = callee->signature.result_count;
    return bl_emit(b, &form, callee->signature.results);
}

bl_type *bl_types_of(bl_builder *b, bl_values values) {
    bl_type *types = BL_NEW(b->scratch, bl_type, values.count);
    for (uint32_t i = 0; i < values.count; i++) types[i] = values.items[i]->type;
    return types;
}

static bl_value *control(bl_builder *b, bl_op op, bl_values args, bl_region **regions, uint32_t count) {
    bl_values like = op == BL_OP_loop ? args : bl_values_at(regions[0]->yields, regions[0]->yield_count);
    bl_inst form = {.op = op, .args = args.items, .arg_count = args.count, .result_count = like.count};
    form.regions = regions;
    form.region_count = count;
    return bl_emit(b, &form, bl_types_of(b, like));
}

bl_value *bl_if(bl_builder *b, bl_value condition, bl_region *then, bl_region *otherwise) {
    return control(b, BL_OP_if, BL_VALUES(condition), (bl_region *[]){then, otherwise}, 2);
}

bl_value *bl_switch(bl_builder *b, bl_value selector, bl_region **regions, uint32_t count) {
    return control(b, BL_OP_switch, BL_VALUES(selector), regions, count);
}

bl_value *bl_loop(bl_builder *b, bl_values initial, bl_region *body) {
    return control(b, BL_OP_loop, initial, &body, 1);
}
