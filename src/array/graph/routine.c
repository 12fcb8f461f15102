/* Making routines, and their derivatives. */
#include "array/graph/routine.h"

#include "array/graph/term.h"
#include "ir/copy.h"
#include "ir/text.h"
#include "passes/ad/ad.h"
#include "passes/passes.h"

#include <inttypes.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { KEPT_DERIVATIVES = 256 };

void bl_hash(uint64_t hash[2], const void *bytes, size_t size) {
    XXH128_hash_t both = XXH3_128bits(size ? bytes : "", size);
    hash[0] = both.low64;
    hash[1] = both.high64;
}

bl_routine *bl_routine_retain(bl_routine *routine) {
    if (routine) atomic_fetch_add(&routine->references, 1);
    return routine;
}

void bl_routine_release(bl_routine *routine) {
    if (!routine || atomic_fetch_sub(&routine->references, 1) > 1) return;
    bl_module_clear(&routine->module);
    bl_free(routine);
}

const bl_func *bl_routine_func(const bl_routine *routine) { return routine->func; }
bool bl_routine_writes(const bl_routine *routine, uint32_t param) {
    return routine->uses[param] & BL_CHANGES;
}

/* --- Sealing --- */

/* Which parameters are written decides how they are bound, so it must be known. */
static void check_origin(bl_value mem, bl_place place) {
    while (bl_is_result_of(mem, BL_OP_dual)) mem = mem->inst->args[0];
    if (!bl_is_result_of(mem, BL_OP_buffer))
        bl_throw_at(BL_UNSUPPORTED, place,
                    "which array is accessed here must not depend on a condition or a loop");
}

static void note_sum(bl_routine *r, uint32_t param, const bl_inst *inst) {
    bl_type type = r->uses[param] & BL_ADDS ? r->sum_types[param] : bl_access_type(inst);
    for (uint32_t i = BL_ARG_VALUES; i < inst->arg_count; i++)
        if (inst->args[i]->type != type) type = BL_MEM;
    r->sum_types[param] = type;
}

static void note_access(bl_routine *r, const bl_inst *inst) {
    bl_value mem = inst->args[BL_ARG_MEM];
    r->accesses = true;
    if (bl_is_result_of(mem, BL_OP_local)) return;
    uint32_t use = inst->op == BL_OP_load         ? BL_LOADS
                   : inst->op == BL_OP_store      ? BL_STORES
                   : inst->op == BL_OP_accumulate ? BL_ADDS
                                                  : BL_FETCHES;
    if (mem->kind != BL_PARAMETER || mem->region != r->func->body) {
        check_origin(mem, inst->place);
        r->other_uses |= use;
        return;
    }
    if (use == BL_ADDS) note_sum(r, mem->index, inst);
    r->uses[mem->index] |= use;
    r->writes |= inst->op != BL_OP_load;
}

static void survey(bl_routine *r, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        r->weight++;
        r->loops |= inst->op == BL_OP_loop;
        if (bl_op_is(inst->op, BL_IS_ACCESS)) note_access(r, inst);
        for (uint32_t i = 0; i < inst->region_count; i++) survey(r, inst->regions[i]);
    }
}

typedef struct making {
    bl_routine *routine;
    bl_func *(*build)(bl_module *module, void *user);
    void *user;
    bl_text text;
} making;

static void make(void *argument) {
    making *m = argument;
    bl_routine *r = m->routine;
    r->func = m->build(&r->module, m->user);
    bl_signature signature = r->func->signature;
    r->uses = BL_NEW(&r->module.arena, uint8_t, signature.param_count);
    r->sum_types = BL_NEW(&r->module.arena, bl_type, signature.param_count);
    survey(r, r->func->body);
    for (uint32_t i = 0; i < signature.param_count; i++) {
        r->has_memory |= signature.params[i] == BL_MEM;
        if (signature.params[i] == BL_MEM && !r->uses[i]) r->uses[i] = BL_LOADS;
    }
    /* The text has the places, so code from a cache never blames the line of another routine. */
    bl_func_print(&m->text, r->func);
    bl_must(m->text.status);
    bl_hash(r->hash, m->text.data, m->text.size);
}

bl_status bl_routine_new(bl_routine **out, bl_func *(*build)(bl_module *module, void *user), void *user) {
    *out = NULL;
    making m = {.routine = BL_ALLOC(bl_routine, 1), .build = build, .user = user};
    if (!m.routine) return BL_NO_MEMORY;
    atomic_init(&m.routine->references, 1);
    bl_status status = bl_protect(make, &m);
    bl_text_clear(&m.text);
    if (status == BL_OK) *out = m.routine;
    else bl_routine_release(m.routine);
    return status;
}

/* --- Wrapping --- */

void bl_forget_places(const bl_region *region) {
    for (bl_inst *inst = region->first; inst; inst = inst->next) {
        inst->place = (bl_place){0};
        for (uint32_t i = 0; i < inst->region_count; i++) bl_forget_places(inst->regions[i]);
    }
}

void bl_intern_places(bl_module *module, const bl_region *region) {
    for (bl_inst *inst = region->first; inst; inst = inst->next) {
        if (inst->place.file)
            inst->place.file = bl_module_intern(module, inst->place.file, strlen(inst->place.file));
        for (uint32_t i = 0; i < inst->region_count; i++) bl_intern_places(module, inst->regions[i]);
    }
}

static bl_func *build_copy(bl_module *module, void *user) {
    const bl_func *source = user;
    if (!source->body || source->width != 1)
        bl_throw(BL_INVALID, "%s is not a scalar function with a body", source->name);
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, source->name, source->signature));
    bl_finish(&b, bl_inline(&b, source, bl_values_at(params, source->signature.param_count), NULL, NULL));
    bl_pass_inline(b.func);
    bl_optimise(b.func);
    bl_forget_places(b.func->body);
    return b.func;
}

bl_status bl_routine_wrap(bl_routine **out, const bl_func *func) {
    return bl_routine_new(out, build_copy, (void *)func);
}

/* --- Derivatives --- */

typedef struct request {
    const bl_routine *routine;
    bool reverse;
    const bool *active;
    uint64_t read_only, hash[2];
} request;

static struct {
    uint64_t hash[2];
    bl_routine *routine;
} derivatives[KEPT_DERIVATIVES];

static const bl_func *source_of(bl_module *module, const request *r) {
    const bl_func *source = r->routine->func;
    if (!r->read_only) return source;
    bl_func *copy = bl_func_new(module, source->name, source->signature);
    copy->read_only = r->read_only;
    bl_builder b;
    bl_value *params = bl_begin(&b, copy);
    bl_finish(&b, bl_inline(&b, source, bl_values_at(params, source->signature.param_count), NULL, NULL));
    return copy;
}

/* Its name decides the tags of its tapes, which must differ from those of others in one kernel. */
static bl_func *build_derivative(bl_module *module, void *user) {
    const request *r = user;
    const char *name = bl_arena_format(&module->arena, "derivative_%016" PRIx64, r->hash[0]);
    bl_func *func = (r->reverse ? bl_reverse : bl_forward)(module, name, source_of(module, r), r->active);
    bl_pass_inline(func);
    bl_optimise(func);
    return func;
}

bl_status bl_routine_derive(bl_routine **out, const bl_routine *routine, bool reverse, const bool *active,
                            uint64_t read_only) {
    BL_LOCKED;
    request r = {routine, reverse, active, read_only, {0}};
    uint64_t parts[6] = {routine->hash[0], routine->hash[1], reverse, read_only};
    if (active) bl_hash(parts + 4, active, routine->func->signature.param_count);
    bl_hash(r.hash, parts, sizeof parts);
    __typeof__(*derivatives) *kept = &derivatives[r.hash[0] % KEPT_DERIVATIVES];
    if (kept->routine && memcmp(kept->hash, r.hash, sizeof r.hash) == 0) {
        *out = bl_routine_retain(kept->routine);
        return BL_OK;
    }
    BL_TRY(bl_routine_new(out, build_derivative, &r));
    bl_routine_release(kept->routine);
    kept->routine = bl_routine_retain(*out);
    memcpy(kept->hash, r.hash, sizeof r.hash);
    return BL_OK;
}

void bl_derivatives_clear(void) {
    for (size_t i = 0; i < KEPT_DERIVATIVES; i++) {
        bl_routine_release(derivatives[i].routine);
        derivatives[i].routine = NULL;
    }
}
