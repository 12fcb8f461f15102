/* Objects and their cells. */
#include "cc/flow/flow.h"

/* Further from an argument than this, objects are told apart only by their types and the offsets of their
 * pointers. Beyond so many cells, new ones cover the whole object. */
enum { MAX_DEPTH = 4, MAX_CELLS = 2048, MAX_DECLARED_CELLS = 512 };

cc_object *cc_new_object(cc_flow *f, cc_object object) {
    cc_object *o = CC_NEW(cc_object, 1);
    *o = object;
    if (!o->root) o->root = o;
    o->shadowed = o->home == CC_GIVEN;
    o->shared = o->home >= CC_GLOBAL;
    o->untyped = o->home == CC_GIVEN && !(o->declared && o->declared->is_whole && o->declared->size != 1);
    CC_APPEND(f->objects, o);
    f->changed = true;
    return o;
}

static bool is_in_initialiser(LLVMValueRef constant) {
    bl_c_values users = cc_users(constant);
    CC_EACH (user, users)
        if (LLVMIsAGlobalValue(*user) || (LLVMIsConstant(*user) && is_in_initialiser(*user))) return true;
    return false;
}

/* A variable can have a shadow if its size is known, and no table of pointers leads to it. */
cc_object *cc_global_object(cc_flow *f, LLVMValueRef symbol) {
    cc_object *o = bl_c_get(&f->object_of_symbol, symbol);
    if (o) return o;
    bool may_have_shadow = LLVMIsAGlobalVariable(symbol) && !LLVMIsDeclaration(symbol) &&
                           !LLVMIsGlobalConstant(symbol) && !cc_notes_of(symbol)->inactive &&
                           !is_in_initialiser(symbol);
    int64_t size = may_have_shadow ? (int64_t)bl_c_size_of(&cc_importer, LLVMGlobalGetValueType(symbol)) : 0;
    o = cc_new_object(
        f, (cc_object){.home = may_have_shadow ? CC_GLOBAL : CC_BARE, .size = size, .global = symbol});
    CC_PUT(f->object_of_symbol, symbol, o);
    return o;
}

cc_object *cc_outer_object(cc_flow *f, cc_object *parent, const void *key, uint32_t depth,
                           const cc_declared *declared) {
    depth = BL_MIN(depth, MAX_DEPTH);
    CC_EACH (known, f->objects)
        if ((*known)->root == parent->root && (*known)->key == key && (*known)->depth == depth &&
            (*known)->declared == declared)
            return *known;
    cc_home home = parent->home == CC_GIVEN ? CC_GIVEN : CC_BARE;
    return cc_new_object(
        f, (cc_object){.home = home, .key = key, .root = parent->root, .depth = depth, .declared = declared});
}

cc_range cc_aligned(cc_range range, int64_t size) {
    return range.stride && range.stride < size ? (cc_range){0, size} : range;
}
cc_rank cc_rank_of(cc_range range, int64_t size) {
    return range.stride && range.stride <= size ? CC_DENSE : CC_SHARP;
}

static void fill_new_cell(cc_flow *f, cc_object *o, cc_cell *cell) {
    if (cell->type != BL_PTR || o->home < CC_GLOBAL) return;
    const cc_declared *pointee = cc_declared_pointee(o->declared, cell->range.offset);
    bool repeats = o->declared && o->declared->may_repeat;
    intptr_t field = repeats ? cc_range_of(cell->range.offset, o->declared->size).offset : cell->range.offset;
    const void *key = (const void *)field; // NOLINT(performance-no-int-to-ptr): it is only compared
    cc_aim(f, &cell->fact, (cc_target){.object = cc_outer_object(f, o, key, o->depth + 1, pointee)});
}

cc_cell *cc_cell_at(cc_flow *f, cc_object *o, cc_range range, bl_type type, cc_rank rank) {
    if (o->cells.count >= MAX_CELLS) range = (cc_range){0, bl_type_size(type)}, rank = BL_MIN(rank, CC_DENSE);
    CC_EACH (known, o->cells) {
        cc_cell *cell = *known;
        if (cell->type != type || cell->range.offset != range.offset || cell->range.stride != range.stride)
            continue;
        f->changed |= rank > cell->rank;
        cell->rank = BL_MAX(cell->rank, rank);
        return cell;
    }
    cc_cell *cell = CC_NEW(cc_cell, 1);
    *cell = (cc_cell){.range = range, .type = type, .rank = rank};
    if (bl_is_float(type) && o->home == CC_GIVEN) cell->fact.varied = cc_lane_of(type);
    CC_APPEND(o->cells, cell);
    fill_new_cell(f, o, cell);
    f->changed = true;
    return cell;
}

static bool is_uniform(const cc_declared *d) {
    CC_EACH (member, d->members)
        if (member->type != d->members.items[0].type) return false;
    return d->members.count && d->is_whole && !d->has_integers;
}

void cc_add_declared_cells(cc_flow *f, cc_object *o) {
    const cc_declared *d = o->declared;
    if (o->home != CC_GIVEN || !d || o->is_declared) return;
    o->is_declared = true;
    if (is_uniform(d) && d->may_repeat && bl_is_float(d->members.items[0].type)) {
        bl_type type = d->members.items[0].type;
        cc_cell_at(f, o, (cc_range){0, bl_type_size(type)}, type, CC_DECLARED)->loose = true;
        return;
    }
    if (d->members.count > MAX_DECLARED_CELLS) {
        cc_set(f, &o->untyped, true);
        return;
    }
    CC_EACH (member, d->members) {
        cc_cell_at(f, o, (cc_range){member->offset, 0}, member->type, CC_DECLARED);
        if (d->may_repeat) cc_cell_at(f, o, (cc_range){member->offset, d->size}, member->type, CC_GUESSED);
    }
}

bool cc_give_shadow(cc_flow *f, cc_object *o) {
    cc_set(f, &o->shadowed, o->home != CC_BARE);
    return o->shadowed;
}

void cc_expose(cc_flow *f, cc_object *o) {
    if (o->home >= CC_GLOBAL) return;
    cc_set(f, &o->exposed, true);
    cc_set(f, &o->shared, true);
    cc_set(f, &o->lasting, true);
    cc_give_shadow(f, o);
}

void cc_settle(cc_flow *f, cc_object *o) {
    CC_EACH (each, o->cells) {
        cc_cell *cell = *each;
        if (o->exposed && bl_is_float(cell->type)) cc_mark(f, &cell->fact.varied, cc_lane_of(cell->type));
        if (cell->type != BL_PTR) continue;
        if (o->shared && !o->exposed && o->home < CC_GLOBAL)
            cc_aim(f, &cell->fact, (cc_target){f->unknown, {0, 1}});
        if (cc_has_shadow(&cell->fact)) cc_give_shadow(f, o);
        CC_EACH (target, cell->fact.targets) {
            cc_set(f, &target->object->shared, o->shared);
            if (o->exposed || o->home == CC_GIVEN) cc_expose(f, target->object);
        }
    }
}
