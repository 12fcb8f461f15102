/* Loads and stores. One of a float or a pointer makes a cell of its type. One of an integer moves whatever
 * the cells under it hold. */
#include "cc/flow/flow.h"

static int64_t size_of(bl_type type) { return bl_type_size(type); }
static bl_value moved_by(const bl_inst *access) {
    return access->op == BL_OP_load ? access->results[0] : access->args[BL_ARG_VALUES];
}

bool cc_is_typed(cc_flow *f, const bl_inst *access) {
    bool is_reinterpreted = access->op == BL_OP_load && bl_is_int(access->results[0]->type) &&
                            cc_fact_of(f, access->results[0])->wanted;
    return bl_mem_flags(access->args[BL_ARG_MEM]) & BL_TYPED && !is_reinterpreted;
}

/* A dense cell may stand for only part of its object, so meeting it is no proof that an integer is a float.
 */
bool cc_sees(const cc_cell *cell, cc_range range, bl_type type, bool typed) {
    if (!cc_overlap(cell->range, size_of(cell->type), range, size_of(type))) return false;
    if (!bl_is_int(type) || !typed || bl_is_int(cell->type)) return true;
    if (cell->loose && cell->rank == CC_DECLARED) return true;
    if (cc_rank_of(range, size_of(type)) == CC_SHARP) return cell->rank == CC_SHARP;
    return cell->loose && cell->rank == CC_DENSE && size_of(type) >= size_of(cell->type);
}

bool cc_is_active_access(cc_flow *f, const bl_inst *access) {
    bl_type type = bl_access_type(access);
    cc_targets targets = cc_targets_at(f, cc_address_of(access));
    CC_EACH (target, targets)
        CC_EACH (cell, target->object->cells)
            if ((*cell)->fact.varied && (bl_is_int(type) || (*cell)->type == type) &&
                cc_sees(*cell, cc_aligned(target->range, size_of(type)), type, cc_is_typed(f, access)))
                return true;
    return false;
}

void cc_shadow_all(cc_flow *f, cc_targets targets) {
    CC_EACH (target, targets)
        if (target->object->home < CC_GLOBAL) cc_give_shadow(f, target->object);
}

void cc_write_cell(cc_flow *f, const bl_inst *inst, cc_object *o, cc_cell *cell, const cc_fact *from) {
    if (cell->type == BL_PTR) {
        for (uint32_t i = 0; i < from->targets.count; i++) cc_aim(f, &cell->fact, from->targets.items[i]);
        return;
    }
    if (o->global && cc_notes_of(o->global)->inactive) return;
    if (from->lost) cc_lose(f, &cell->fact, CC_HALVES, from->loss);
    if (from->lost && f->checking && bl_is_float(cell->type) && (o->home == CC_GIVEN || o->exposed))
        cc_refuse(f, from->loss);
    if (!from->varied || !bl_is_float(cell->type)) return;
    if (cc_give_shadow(f, o)) cc_mark(f, &cell->fact.varied, cc_lane_of(cell->type));
    else if (!cell->fact.lost)
        cc_lose(
            f, &cell->fact, CC_HALVES,
            cc_new_loss(f, inst, "an active value is stored in memory that has no shadow, and read back"));
}

void cc_check_pointer_source(cc_flow *f, const bl_inst *inst, const cc_object *o, const cc_cell *cell) {
    if (f->checking && !o->shadowed && cc_has_shadow(&cell->fact))
        CC_REFUSE(f, inst, "a pointer to active memory is read back from memory that has no shadow");
}

/* --- Floats and pointers --- */

/* Whether the cell surely holds something else where the access expects its own type. */
static bool contradicts(const cc_cell *cell, const cc_cell *own) {
    return cell->type != own->type && cell->fact.varied && cell->rank >= BL_MIN(own->rank, CC_DECLARED);
}

static void read_cells(cc_flow *f, const bl_inst *load, cc_object *o, const cc_cell *own) {
    cc_fact *result = cc_fact_of(f, load->results[0]);
    CC_EACH (each, o->cells) {
        cc_cell *cell = *each;
        if (!cc_sees(cell, own->range, own->type, true)) continue;
        if (cell->type == own->type) cc_pass(f, result, &cell->fact);
        if (cell->type == BL_PTR && own->type == BL_PTR) cc_check_pointer_source(f, load, o, cell);
        if (own->type == BL_PTR) continue;
        if (cell->fact.lost &&
            ((bl_is_int(cell->type) && cell->loose) || cell->type == own->type || !cc_is_typed(f, load)))
            cc_lose(f, result, CC_HALVES, cell->fact.loss);
        if (!cc_is_typed(f, load) && contradicts(cell, own) && !result->lost)
            cc_lose(f, result, CC_HALVES,
                    cc_new_loss(f, load, "active memory is used both as float and as double"));
    }
}

static void check_overwritten(cc_flow *f, const bl_inst *store, const cc_object *o, const cc_cell *own) {
    CC_EACH (cell, o->cells) {
        if (!cc_sees(*cell, own->range, own->type, true) || !contradicts(*cell, own)) continue;
        if (own->type == BL_PTR && f->task->reverse && own->rank == CC_SHARP && (*cell)->rank == CC_SHARP)
            CC_REFUSE(f, store, "the same bytes hold now an active float and now a pointer, as in a union");
        if (own->type != BL_PTR && !cc_is_typed(f, store) && o->home == CC_GIVEN)
            CC_REFUSE(f, store, "active memory is used both as float and as double");
    }
}

static void trace_scalar(cc_flow *f, const bl_inst *access, cc_object *o, cc_range range) {
    bl_type type = bl_access_type(access);
    cc_cell *own = cc_cell_at(f, o, range, type, cc_rank_of(range, size_of(type)));
    cc_set(f, &own->loose, !cc_is_typed(f, access));
    if (access->op == BL_OP_load) read_cells(f, access, o, own);
    else cc_write_cell(f, access, o, own, cc_fact_of(f, moved_by(access)));
    if (access->op != BL_OP_load && f->checking) check_overwritten(f, access, o, own);
}

static void trace_half(cc_flow *f, const bl_inst *access, const cc_object *o) {
    static const char cause[] = "active memory holds _Float16; keep it in float";
    cc_fact *fact = cc_fact_of(f, moved_by(access));
    if (access->op == BL_OP_load && o->home == CC_GIVEN && !fact->lost)
        cc_lose(f, fact, CC_HALVES, cc_new_loss(f, access, cause));
    if (access->op != BL_OP_load && f->checking && (fact->varied || fact->lost))
        CC_REFUSE(f, access, "%s", cause);
}

/* --- Integers --- */

static const struct {
    uint8_t lane;
    bl_type type;
    int64_t offset;
} lanes[] = {{CC_LOW, BL_F32, 0}, {CC_HIGH, BL_F32, 4}, {CC_WHOLE, BL_F64, 0}, {CC_ADDRESS, BL_PTR, 0}};

/* The lanes of an integer at `range` that may be exactly the cell. */
static uint8_t lanes_on(const cc_cell *cell, cc_range range, int64_t size) {
    uint8_t found = 0;
    for (size_t i = 0; i < BL_COUNT(lanes); i++) {
        cc_range place = cc_add_ranges(range, (cc_range){lanes[i].offset, 0});
        if (lanes[i].type == cell->type && lanes[i].offset + size_of(cell->type) <= size &&
            cc_overlap(cell->range, 1, place, 1))
            found |= lanes[i].lane;
    }
    return found;
}

static cc_cell *cell_for_lane(cc_flow *f, cc_object *o, cc_range range, int64_t size, size_t i) {
    cc_cell *cell = cc_cell_at(f, o, cc_add_ranges(range, (cc_range){lanes[i].offset, 0}), lanes[i].type,
                               cc_rank_of(range, size));
    cc_set(f, &cell->loose, true);
    return cell;
}

static void load_integer(cc_flow *f, const bl_inst *load, cc_object *o, cc_range range) {
    bl_type type = load->results[0]->type;
    cc_fact *result = cc_fact_of(f, load->results[0]);
    for (size_t i = 0; i < BL_COUNT(lanes); i++)
        if (result->wanted & lanes[i].lane && lanes[i].offset + size_of(lanes[i].type) <= size_of(type))
            cell_for_lane(f, o, range, size_of(type), i);
    cc_set(f, &result->untyped, o->untyped && !cc_is_typed(f, load));
    CC_EACH (each, o->cells) {
        const cc_cell *cell = *each;
        if (!cc_sees(cell, range, type, cc_is_typed(f, load))) continue;
        uint8_t on = lanes_on(cell, range, size_of(type));
        if (cell->fact.lost)
            cc_lose(f, result, on == CC_LOW || on == CC_HIGH ? on : CC_HALVES, cell->fact.loss);
        if (cell->fact.varied) cc_mark(f, &result->varied, on);
        if (cell->fact.varied && !on && !result->lost)
            cc_lose(f, result, CC_HALVES,
                    cc_new_loss(f, load, "part of an active float is read as an integer"));
        for (uint32_t k = 0; on == CC_ADDRESS && k < cell->fact.targets.count; k++)
            cc_aim(f, result, cell->fact.targets.items[k]);
        if (on == CC_ADDRESS && result->wanted & CC_ADDRESS) cc_check_pointer_source(f, load, o, cell);
    }
}

/* Says whether any cell tells what the integer holds. */
static bool learn_from_cells(cc_flow *f, const bl_inst *store, cc_object *o, cc_range range) {
    bl_type type = bl_access_type(store);
    cc_fact *value = cc_fact_of(f, moved_by(store));
    bool known = false;
    CC_EACH (cell, o->cells) {
        if (bl_is_int((*cell)->type) || !cc_sees(*cell, range, type, cc_is_typed(f, store))) continue;
        uint8_t on = lanes_on(*cell, range, size_of(type));
        known = true;
        if (moved_by(store)->region && (*cell)->rank > CC_GUESSED) cc_mark(f, &value->wanted, on);
        if (!bl_is_float((*cell)->type)) continue;
        cc_fact damage = {.lost = value->lost & (on == CC_LOW || on == CC_HIGH ? on : CC_HALVES),
                          .loss = value->loss};
        if (!on && value->untyped && !damage.lost)
            damage =
                (cc_fact){.lost = CC_HALVES, .loss = cc_new_loss(f, store, "a float is copied in pieces")};
        cc_write_cell(f, store, o, *cell, &damage);
    }
    return known;
}

static void store_integer(cc_flow *f, const bl_inst *store, cc_object *o, cc_range range) {
    bl_type type = bl_access_type(store);
    cc_fact *value = cc_fact_of(f, moved_by(store));
    for (size_t i = 0; i < BL_COUNT(lanes); i++)
        if (lanes[i].type == BL_PTR ? value->targets.count : value->varied & lanes[i].lane)
            cc_write_cell(f, store, o, cell_for_lane(f, o, range, size_of(type), i),
                          &(cc_fact){.varied = value->varied, .targets = value->targets});
    if (value->lost) {
        cc_cell *cell = cc_cell_at(f, o, range, type, CC_GUESSED);
        cc_set(f, &cell->loose, !cc_is_typed(f, store));
        cc_write_cell(f, store, o, cell, value);
    }
    bool known = learn_from_cells(f, store, o, range);
    if (f->checking && value->untyped && o->untyped && o->home == CC_GIVEN && !known)
        CC_REFUSE(f, store, CC_UNTYPED_COPY);
    cc_set(f, &o->untyped, value->untyped && o->home < CC_GIVEN);
}

void cc_trace_access(cc_flow *f, const bl_inst *access) {
    bl_type type = bl_access_type(access);
    cc_fact *pointer = cc_fact_of(f, cc_address_of(access));
    cc_mark(f, &pointer->wanted, CC_ADDRESS);
    for (uint32_t i = 0; i < pointer->targets.count; i++) {
        cc_object *o = pointer->targets.items[i].object;
        cc_range range = cc_aligned(pointer->targets.items[i].range, size_of(type));
        if (bl_is_int(type) || !cc_is_typed(f, access)) cc_add_declared_cells(f, o);
        if (type == BL_F16) trace_half(f, access, o);
        else if (!bl_is_int(type)) trace_scalar(f, access, o, range);
        else (access->op == BL_OP_load ? load_integer : store_integer)(f, access, o, range);
    }
    if (type != BL_PTR && cc_is_active_access(f, access)) cc_shadow_all(f, pointer->targets);
}
