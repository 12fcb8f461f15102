#include "passes/cut.h"

#include "ir/copy.h"
#include "passes/dump.h"

/* The kernel's parts, in the order they run: what precedes the loop, the pieces of its body around the
 * calls, and what follows it. */
enum { BEFORE, FIRST_PIECE };

typedef struct about {
    uint32_t part;     /* where it is defined */
    bool free;         /* it is the same for every element, so any stage can compute it again */
    bool queued, kept; /* a later piece needs it; what follows the loop does */
    bool placed;       /* it has a column */
} about;

typedef struct cutter {
    bl_module *module;
    const bl_func *kernel;
    const bl_inst *loop;   /* may be NULL */
    const bl_region *body; /* that holds the calls */
    bl_queues queues;
    bl_wavefront wavefront;
    about *about;           /* by id */
    bl_values *saved, kept; /* by cut, the values stored there beside its arguments; the finished queue's */
} cutter;

static uint32_t last_piece(const cutter *k) { return FIRST_PIECE + k->wavefront.cuts.count; }
static uint32_t words_of(bl_value v) { return bl_type_size(v->type) == 8 ? 2 : 1; }

/* --- What is live across each cut --- */

static void find_calls(cutter *k, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) find_calls(k, inst->regions[i]);
        if (inst->op != BL_OP_call) continue;
        bool in_loop = region->depth == 1 && region->owner->op == BL_OP_loop;
        if ((region->depth > 0 && !in_loop) || (k->body && k->body != region))
            bl_throw_at(BL_UNSUPPORTED, inst->place,
                        "%s must be called on every trip of the kernel's one loop", inst->callee->name);
        k->body = region;
        k->loop = region->owner;
        BL_APPEND(&k->module->arena, k->wavefront.cuts, (bl_cut){.call = inst});
    }
}

static void use(cutter *k, bl_value v, uint32_t part) {
    about *a = &k->about[v->id];
    if (!v->region || a->free || a->part == part || (v->region != k->body && v->region->depth > 0)) return;
    if (bl_is_result_of(v, BL_OP_local))
        bl_throw_at(BL_UNSUPPORTED, v->inst->place, "a local array cannot be kept while a ray is traced");
    a->kept |= part > last_piece(k);
    a->queued |= a->part <= last_piece(k);
}

static void use_operands(cutter *k, const bl_inst *inst, uint32_t part) {
    for (uint32_t i = 0; i < inst->arg_count; i++) use(k, inst->args[i], part);
    for (uint32_t r = 0; r < inst->region_count; r++) {
        const bl_region *region = inst->regions[r];
        BL_EACH_INST (inner, region) use_operands(k, inner, part);
        for (uint32_t i = 0; i < region->yield_count; i++) use(k, region->yields[i], part);
    }
}

static bool is_free(const cutter *k, const bl_inst *inst) {
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (inst->args[i]->region && !k->about[inst->args[i]->id].free) return false;
    return bl_is_repeatable(inst);
}

/* Gives the part in which the region ends. */
static uint32_t find_live(cutter *k, const bl_region *region, uint32_t part) {
    for (uint32_t i = 0; i < region->param_count; i++) k->about[region->params[i]->id].part = part;
    BL_EACH_INST (inst, region) {
        if (inst == k->loop) {
            part = find_live(k, k->body, FIRST_PIECE);
            for (uint32_t i = 0; i < k->body->yield_count; i++) use(k, k->body->yields[i], part);
        } else {
            use_operands(k, inst, part);
        }
        k->about[inst->id].free = is_free(k, inst);
        for (uint32_t i = 0; i < inst->result_count; i++)
            k->about[inst->results[i]->id] = (about){.part = part, .free = k->about[inst->id].free};
        part += inst == k->loop || inst->op == BL_OP_call;
    }
    return part;
}

static void place(cutter *k, bl_value v) {
    k->about[v->id].placed = true;
    k->wavefront.columns += words_of(v);
}

static void place_live(cutter *k, uint32_t cut, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const about *a = &k->about[values[i]->id];
        if (cut == 0 && a->kept) BL_APPEND(&k->module->arena, k->kept, values[i]);
        if (!a->queued || a->placed || BL_MAX(a->part, FIRST_PIECE) != FIRST_PIECE + cut) continue;
        place(k, values[i]);
        BL_APPEND(&k->module->arena, k->saved[cut], values[i]);
    }
}

static void place_region(cutter *k, uint32_t cut, const bl_region *region) {
    place_live(k, cut, region->params, region->param_count);
    BL_EACH_INST (inst, region) {
        if (inst == k->loop) place_region(k, cut, k->body);
        place_live(k, cut, inst->results, inst->result_count);
    }
}

/* Each cut adds its answer, its request and its other values, so that one store writes the last two. */
static void place_all(cutter *k) {
    for (uint32_t n = 0; n < k->wavefront.cuts.count; n++) {
        bl_cut *cut = &k->wavefront.cuts.items[n];
        cut->answer = k->wavefront.columns;
        for (uint32_t i = 0; i < cut->call->result_count; i++) place(k, cut->call->results[i]);
        cut->request = k->wavefront.columns;
        for (uint32_t i = 0; i < cut->call->arg_count; i++) place(k, cut->call->args[i]);
        place_region(k, n, k->kernel->body);
    }
    for (uint32_t i = 0; i < k->kept.count; i++) k->wavefront.finished_columns += words_of(k->kept.items[i]);
}

/* --- Values as columns --- */

static bl_type integer_like(bl_type type) { return type == BL_F16 ? BL_I16 : type == BL_F64 ? BL_I64 : type; }

static void append_words(bl_builder *b, bl_values *words, bl_value v) {
    if (v->type == BL_MEM) v = BL_OP(b, handle, v);
    v = bl_cast(b, BL_OP_bitcast, integer_like(v->type), v);
    BL_APPEND(b->scratch, *words, v->type == BL_F32 ? v : bl_cast(b, BL_OP_uconvert, BL_I32, v));
    if (v->type != BL_I64) return;
    bl_value high = BL_OP(b, lshr, v, bl_constant(b, BL_I64, 32));
    BL_APPEND(b->scratch, *words, bl_cast(b, BL_OP_uconvert, BL_I32, high));
}

static bl_value column_index(const cutter *k, bl_builder *b, uint32_t handle, bl_value entry,
                             uint32_t column) {
    uint32_t stride = k->queues.stride;
    if (k->queues.in_blocks) {
        uint32_t columns =
            handle == k->queues.finished ? k->wavefront.finished_columns : k->wavefront.columns;
        bl_value block = BL_OP(b, and, entry, bl_i32(b, -stride));
        entry = BL_OP(b, iadd, entry, BL_OP(b, imul, block, bl_i32(b, columns - 1)));
    }
    return BL_OP(b, iadd, entry, bl_i32(b, column * stride));
}

static void store_columns(const cutter *k, bl_builder *b, uint32_t handle, bl_value entry, uint32_t column,
                          bl_values values) {
    if (values.count == 0) return;
    bl_values args = BL_NO_VALUES;
    BL_APPEND(b->scratch, args, bl_buffer(b, bl_i32(b, handle), BL_PRIVATE));
    BL_APPEND(b->scratch, args, column_index(k, b, handle, entry, column));
    BL_APPEND(b->scratch, args, bl_bool(b, true));
    for (uint32_t i = 0; i < values.count; i++) append_words(b, &args, values.items[i]);
    bl_inst form = {.op = BL_OP_store, .bits = k->queues.stride, .args = args.items, .arg_count = args.count};
    bl_emit(b, &form, NULL);
}

static bl_value value_of_words(bl_builder *b, bl_value like, const bl_value *words) {
    if (like->type == BL_MEM) return bl_buffer(b, words[0], bl_mem_flags(like));
    if (like->type == BL_F32) return words[0];
    bl_value v = bl_cast(b, BL_OP_uconvert, integer_like(like->type), words[0]);
    if (v->type == BL_I64) {
        bl_value high = bl_cast(b, BL_OP_uconvert, BL_I64, words[1]);
        v = BL_OP(b, or, v, BL_OP(b, shl, high, bl_constant(b, BL_I64, 32)));
    }
    return bl_cast(b, BL_OP_bitcast, like->type, v);
}

/* Binds the kernel's `values`, which fill the columns from 0 on. */
static void load_columns(const cutter *k, bl_copier *c, uint32_t handle, bl_value entry, bl_values values) {
    bl_builder *b = c->b;
    BL_LIST(bl_type) types = {0};
    for (uint32_t i = 0; i < values.count; i++)
        for (uint32_t w = 0; w < words_of(values.items[i]); w++)
            BL_APPEND(b->scratch, types, values.items[i]->type == BL_F32 ? BL_F32 : BL_I32);
    if (types.count == 0) return;
    bl_value args[] = {bl_buffer(b, bl_i32(b, handle), BL_PRIVATE), column_index(k, b, handle, entry, 0),
                       bl_bool(b, true)};
    bl_inst form = {.op = BL_OP_load, .bits = k->queues.stride, .args = args, .arg_count = 3};
    form.result_count = types.count;
    bl_value *words = bl_emit(b, &form, types.items);
    for (uint32_t i = 0; i < values.count; words += words_of(values.items[i++]))
        if (values.items[i]->region && !k->about[values.items[i]->id].free)
            c->map[values.items[i]->id] = value_of_words(b, values.items[i], words);
}

static bl_value claim_entry(const cutter *k, bl_builder *b, uint32_t queue) {
    bl_value counts = bl_buffer(b, bl_i32(b, k->queues.counts), BL_PRIVATE);
    bl_value args[] = {counts, bl_i32(b, queue), bl_bool(b, true), bl_i32(b, 1)};
    bl_inst form = {.op = BL_OP_fetch_add, .bits = 1, .args = args, .arg_count = 4, .result_count = 1};
    return bl_emit(b, &form, (bl_type[]){BL_I32})[0];
}

/* --- The stages --- */

static void append_all(bl_builder *b, bl_values *list, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) BL_APPEND(b->scratch, *list, values[i]);
}

/* Copies from `inst` up to the next call or the loop. */
static void copy_piece(const cutter *k, bl_copier *c, const bl_inst *inst) {
    for (; inst && inst != k->loop && inst->op != BL_OP_call; inst = inst->next) {
        c->b->place = inst->place;
        bl_copy_inst(c, inst);
    }
}

static void copy_free(const cutter *k, bl_copier *c, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        c->b->place = inst->place;
        if (inst == k->loop) copy_free(k, c, k->body);
        else if (k->about[inst->id].free) bl_copy_inst(c, inst);
    }
}

/* With a NULL `entry`, appends to the next queue. */
static void suspend(const cutter *k, bl_copier *c, uint32_t n, bl_value entry) {
    const bl_cut *cut = &k->wavefront.cuts.items[n];
    bl_values values = bl_copied_all(c, cut->call->args, cut->call->arg_count);
    append_all(c->b, &values, bl_copied_all(c, k->saved[n].items, k->saved[n].count).items,
               k->saved[n].count);
    c->b->place = cut->call->place;
    if (entry) store_columns(k, c->b, k->queues.queue, entry, cut->request, values);
    else store_columns(k, c->b, k->queues.next, claim_entry(k, c->b, 0), cut->request, values);
}

static void begin_trip(const cutter *k, bl_copier *c, const bl_value *carried) {
    if (k->loop) bl_bind(c, k->body->params, carried, k->loop->arg_count);
    copy_piece(k, c, k->body->first);
    suspend(k, c, 0, NULL);
}

static void end_trip(const cutter *k, bl_copier *c) {
    bl_builder *b = c->b;
    bl_value *yields = bl_copied_all(c, k->body->yields, k->body->yield_count).items;
    bl_bind(c, k->loop->results, yields + 1, k->loop->result_count);
    bl_open(b);
    bl_values kept = bl_copied_all(c, k->kept.items, k->kept.count);
    store_columns(k, b, k->queues.finished, claim_entry(k, b, 1), 0, kept);
    bl_region *leave = bl_close(b, BL_NO_VALUES);
    bl_open(b);
    begin_trip(k, c, yields + 1);
    bl_if(b, yields[0], bl_close(b, BL_NO_VALUES), leave);
}

static bl_copier begin_stage(const cutter *k, bl_builder *b, const char *stage) {
    const char *name = bl_arena_format(&k->module->arena, "%s.%s", k->kernel->name, stage);
    bl_begin(b, bl_func_new(k->module, name, k->kernel->signature));
    bl_copier c = bl_copier_new(b, k->kernel, NULL, NULL);
    copy_free(k, &c, k->kernel->body);
    return c;
}

static bl_func *end_stage(bl_builder *b) {
    bl_finish(b, BL_NO_VALUES);
    bl_pass_done(b->func, "cut");
    return b->func;
}

static bl_func *build_start(const cutter *k) {
    bl_builder b;
    bl_copier c = begin_stage(k, &b, "start");
    bl_bind(&c, k->kernel->body->params, b.region->params, 1);
    if (k->loop) copy_piece(k, &c, k->kernel->body->first);
    begin_trip(k, &c, k->loop ? bl_copied_all(&c, k->loop->args, k->loop->arg_count).items : NULL);
    return end_stage(&b);
}

static bl_func *build_resume(const cutter *k, uint32_t n) {
    const bl_cut *cuts = k->wavefront.cuts.items;
    bl_builder b;
    bl_copier c = begin_stage(k, &b, bl_arena_format(&k->module->arena, "resume%u", n));
    bl_value entry = b.region->params[0];
    bl_values queued = BL_NO_VALUES;
    for (uint32_t i = 0; i <= n; i++) {
        append_all(&b, &queued, cuts[i].call->results, cuts[i].call->result_count);
        append_all(&b, &queued, cuts[i].call->args, cuts[i].call->arg_count);
        append_all(&b, &queued, k->saved[i].items, k->saved[i].count);
    }
    b.place = cuts[n].call->place;
    load_columns(k, &c, k->queues.queue, entry, queued);
    copy_piece(k, &c, cuts[n].call->next);
    if (n + 1 < k->wavefront.cuts.count) suspend(k, &c, n + 1, entry);
    else if (k->loop) end_trip(k, &c);
    return end_stage(&b);
}

static bl_func *build_finish(const cutter *k) {
    bl_builder b;
    bl_copier c = begin_stage(k, &b, "finish");
    load_columns(k, &c, k->queues.finished, b.region->params[0], k->kept);
    if (k->loop) copy_piece(k, &c, k->loop->next);
    return end_stage(&b);
}

bl_wavefront bl_cut_kernel(bl_module *module, const bl_func *kernel, bl_queues queues) {
    cutter k = {.module = module, .kernel = kernel, .queues = queues};
    find_calls(&k, kernel->body);
    if (!k.body || kernel->signature.param_count != 1 || kernel->signature.result_count > 0)
        bl_throw(BL_UNSUPPORTED, "%s must take only its element, give nothing, and trace", kernel->name);
    k.about = BL_NEW(&module->arena, about, kernel->id_count);
    k.saved = BL_NEW(&module->arena, bl_values, k.wavefront.cuts.count);
    find_live(&k, kernel->body, k.loop ? BEFORE : FIRST_PIECE);
    place_all(&k);
    k.wavefront.start = build_start(&k);
    for (uint32_t n = 0; n < k.wavefront.cuts.count; n++)
        k.wavefront.cuts.items[n].resume = build_resume(&k, n);
    k.wavefront.finish = build_finish(&k);
    return k.wavefront;
}
