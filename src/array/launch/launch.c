/* A launch on the caller's memory, laid out for the scheduler that runs the arrays' own kernels. */
#include "array/graph/term.h"
#include "array/launch/launcher.h"
#include "passes/regular.h"

#include <string.h>

enum { LOOP_WEIGHT = 256, SHORTEST_ROW = 8, SHORTEST_WIDE_ROW = 256 };

static bool is_memory(const bl_launcher *l, uint32_t i) {
    return l->routine->func->signature.params[i] == BL_MEM;
}
static bool is_on_card(const bl_launcher *l) { return l->launch->device == BL_DEVICE_CUDA; }
static uint32_t primal_count(const bl_launcher *l) {
    return BL_COORDINATES + (uint32_t)l->launch->argument_count;
}

/* --- The routine and its memory --- */

static bool is_ever_written(const bl_launcher *l, bl_span span) {
    const bl_kernel_argument *resources = l->launch->resources;
    for (size_t i = 0; l->source->routine->other_uses && i < l->launch->resource_count; i++)
        if (bl_spans_overlap(span, (bl_span){resources[i].data, resources[i].size})) return true;
    for (uint32_t i = 0; i < l->count; i++) {
        bool written = i >= primal_count(l) || l->source->routine->uses[i] & BL_CHANGES;
        if (written && bl_spans_overlap(span, l->spans[i])) return true;
    }
    return false;
}

/* A derivative reads these again, rather than keep on a tape what it found there. */
static uint64_t read_only_params(const bl_launcher *l) {
    uint64_t params = 0;
    for (uint32_t i = 0; i < BL_MIN(primal_count(l), 64); i++) {
        bool only_read = l->source->routine->uses[i] == BL_LOADS && !is_ever_written(l, l->spans[i]);
        params |= (uint64_t)only_read << i;
    }
    return params;
}

/* A rule of the user's may write what the kernel itself does not. Then nothing is taken to stay. */
static void derive(bl_launcher *l, const bool *active) {
    const bl_routine *source = l->source->routine;
    bool reverse = l->launch->mode == BL_KERNEL_REVERSE, writes_more = false;
    bl_must(bl_routine_derive(&l->routine, source, reverse, active, read_only_params(l)));
    for (uint32_t i = 0; i < primal_count(l); i++)
        writes_more |= l->routine->uses[i] & BL_CHANGES && !(source->uses[i] & BL_CHANGES);
    if (!writes_more) return;
    bl_routine_release(l->routine);
    l->routine = NULL;
    bl_must(bl_routine_derive(&l->routine, source, reverse, active, 0));
}

static void find_routine(bl_launcher *l) {
    const bl_kernel_launch *launch = l->launch;
    bl_signature signature = l->source->routine->func->signature;
    if (primal_count(l) != signature.param_count)
        bl_throw(BL_INVALID, "the kernel takes %u arguments, not %zu", signature.param_count - BL_COORDINATES,
                 launch->argument_count);
    bool *active = BL_NEW(&l->arena, bool, signature.param_count);
    l->spans = BL_NEW(&l->arena, bl_span, 2 * (size_t)signature.param_count);
    l->count = signature.param_count;
    for (uint32_t i = BL_COORDINATES; i < signature.param_count; i++) {
        const bl_kernel_argument *argument = &launch->arguments[i - BL_COORDINATES];
        if (signature.params[i] != BL_MEM) continue;
        l->spans[i] = (bl_span){argument->data, argument->size};
        active[i] = launch->mode != BL_KERNEL_PRIMAL && argument->shadow;
        if (active[i]) l->spans[l->count++] = (bl_span){argument->shadow, argument->size};
    }
    if (launch->mode == BL_KERNEL_PRIMAL) l->routine = bl_routine_retain(l->source->routine);
    else derive(l, active);
}

/* The least span that holds that one and all of the primal memory that touches it. */
static bl_span with_neighbours(const bl_launcher *l, bl_span all) {
    for (uint32_t i = 0; i < primal_count(l); i++) {
        char *start = BL_MIN((char *)all.data, (char *)l->spans[i].data);
        if (!bl_spans_overlap(all, l->spans[i])) continue;
        size_t size =
            BL_MAX((char *)all.data + all.size, (char *)l->spans[i].data + l->spans[i].size) - start;
        if (size > all.size) return with_neighbours(l, (bl_span){start, size});
    }
    return all;
}

static bool is_read(const bl_launcher *l, bl_span span) {
    for (uint32_t i = 0; i < primal_count(l); i++)
        if (l->routine->uses[i] & (BL_LOADS | BL_FETCHES) && bl_spans_overlap(span, l->spans[i])) return true;
    return false;
}

/* It is aligned as the span is. `owner` is a parameter that has had no copy yet. */
static char *copy_of(bl_launcher *l, bl_span span, uint32_t owner) {
    size_t slack = (uintptr_t)span.data % 16;
    if (!is_on_card(l))
        return memcpy(BL_NEW(&l->arena, char, span.size + slack) + slack, span.data, span.size);
    if (!l->copies) l->copies = BL_NEW(&l->arena, void *, l->count);
    bl_must(bl_cuda_check_memory(span.data, span.size));
    bl_must(bl_cuda_allocate(&l->copies[owner], span.size + slack));
    char *copy = (char *)l->copies[owner] + slack;
    bl_must(bl_cuda_copy(copy, span.data, span.size));
    return copy;
}

static void move_to_copy(bl_launcher *l, uint32_t first, bool *copied) {
    bl_span all = with_neighbours(l, l->spans[first]);
    char *copy = copy_of(l, all, first);
    for (uint32_t i = 0; i < primal_count(l); i++) {
        if (!bl_spans_overlap(all, l->spans[i]) || l->launch->arguments[i - BL_COORDINATES].is_shadow)
            continue;
        l->spans[i].data = copy + ((char *)l->spans[i].data - (char *)all.data);
        copied[i] = true;
        l->forms[i].discarded = false;
    }
}

/* A derivative repeats the writes. Those that nothing reads are left out; the others go to a copy. Those to
 * empty memory stay, as they fault. */
static void protect_primal(bl_launcher *l) {
    bool *copied = BL_NEW(&l->arena, bool, l->count);
    for (uint32_t i = 0; i < primal_count(l); i++) {
        if (!(l->routine->uses[i] & BL_CHANGES) || copied[i] || !l->spans[i].size) continue;
        if (l->launch->arguments[i - BL_COORDINATES].is_shadow) continue;
        if (is_read(l, l->spans[i])) move_to_copy(l, i, copied);
        else l->forms[i].discarded = true;
    }
}

/* As the gradient of a mesh's points is, when the points are an argument too. */
static bool is_written_as_resource(const bl_launcher *l, bl_span span) {
    const bl_kernel_argument *resources = l->launch->resources;
    for (size_t i = 0; l->routine->other_uses & BL_CHANGES && i < l->launch->resource_count; i++)
        if (bl_spans_overlap(span, (bl_span){resources[i].data, resources[i].size})) return true;
    return false;
}

static void find_shared(bl_launcher *l) {
    for (uint32_t i = 0; i < l->count; i++)
        l->shared[i] = bl_uses_in_launch(l, i) & BL_CHANGES && is_written_as_resource(l, l->spans[i]);
    for (uint32_t i = 0; i < l->count; i++)
        for (uint32_t j = 0; j < i; j++) {
            uint32_t both = bl_uses_in_launch(l, i) | bl_uses_in_launch(l, j);
            /* Sums into one place may go their own ways, since each adds to what is there. */
            if (bl_uses_in_launch(l, i) && bl_uses_in_launch(l, j) && both & BL_CHANGES && both != BL_ADDS &&
                bl_spans_overlap(l->spans[i], l->spans[j]))
                l->shared[i] = l->shared[j] = true;
        }
}

/* --- The scheduler's view --- */

static bl_binding binding_for(const bl_launcher *l, uint32_t i) {
    uint32_t uses = bl_uses_in_launch(l, i);
    bl_type type = l->routine->sum_types[i];
    bool summable = !l->shared[i] && !l->apart[i] && type != BL_MEM && type != BL_F16;
    return (bl_binding){.role = uses & BL_CHANGES ? BL_TARGET : BL_INPUT,
                        .type = summable ? type : BL_I8,
                        .span = l->spans[i],
                        .uses = uses,
                        .distinct = !summable};
}

static void bind(bl_launcher *l) {
    bl_kernel *k = &l->kernel;
    const bl_kernel_launch *launch = l->launch;
    bl_must(BL_PUSH(k->bindings, (bl_binding){0}));
    for (uint32_t i = 0; i < l->count; i++)
        if (is_memory(l, i)) bl_must(BL_PUSH(k->bindings, binding_for(l, i)));
    if (k->bindings.count > BL_FIRST_RESOURCE) bl_throw(BL_UNSUPPORTED, "a kernel has too many arrays");
    if (!l->routine->other_uses) return;
    while (k->bindings.count < BL_FIRST_RESOURCE) bl_must(BL_PUSH(k->bindings, (bl_binding){0}));
    for (size_t i = 0; i < launch->resource_count; i++)
        bl_must(BL_PUSH(k->bindings,
                        (bl_binding){.span = {launch->resources[i].data, launch->resources[i].size}}));
}

/* On the card, which has no rows, this spares a thread the divisions that find its coordinates. */
static bool is_flat(const bl_launcher *l) { return is_on_card(l) && l->launch->extents[0] == l->kernel.size; }

static void pass_numbers(bl_launcher *l) {
    const bl_kernel_launch *launch = l->launch;
    uint64_t first[] = {0, 0, launch->extents[0], launch->extents[1], launch->extents[2]};
    if (is_flat(l)) first[2] = first[3] = first[4] = 0;
    for (size_t i = 0; i < BL_COUNT(first); i++) bl_must(BL_PUSH(l->kernel.args, first[i]));
    for (uint32_t i = BL_COORDINATES; i < primal_count(l); i++)
        if (!is_memory(l, i)) bl_must(BL_PUSH(l->kernel.args, launch->arguments[i - BL_COORDINATES].bits));
}

/* What a fetch_add gives must come out the same when the kernel is differentiated. */
static bl_pace pace_of(const bl_launcher *l) {
    const bl_ir_kernel *source = l->source;
    if (source->serial || source->rereads || (source->meets && l->launch->mode != BL_KERNEL_PRIMAL))
        return BL_ONE_BY_ONE;
    uint32_t unordered = l->routine->other_uses;
    const bl_binding *b = l->kernel.bindings.items;
    for (uint32_t i = 0; i < l->count; i++)
        if (is_memory(l, i) && !bl_is_summed(++b) && !l->apart[i]) unordered |= b->uses;
    bool in_order =
        unordered & BL_FETCHES || (unordered & BL_ADDS && bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC));
    return in_order || source->meets ? BL_IN_ORDER : BL_IN_PARALLEL;
}

/* Sums of integers are the same in any order. */
static bl_pace pace_on_card(const bl_launcher *l) {
    bool adds_floats = l->routine->other_uses & BL_ADDS;
    for (uint32_t i = 0; i < l->count; i++) {
        bl_type type = l->routine->sum_types[i];
        adds_floats |= bl_uses_in_launch(l, i) & BL_ADDS && (type == BL_MEM || bl_is_float(type));
    }
    bool in_order = l->source->serial || l->launch->in_order ||
                    (adds_floats && bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC));
    return in_order ? BL_ONE_BY_ONE : BL_IN_PARALLEL;
}

/* A private vector store rewrites its idle lanes, which could undo a store of a neighbouring chunk. */
static uint8_t flags_for(const bl_launcher *l, uint32_t i, const bl_binding *b) {
    const bl_kernel *k = &l->kernel;
    if (b->role == BL_INPUT) return l->shared[i] ? BL_PRIVATE : BL_READ_ONLY;
    if (is_on_card(l)) return 0;
    return !k->parallel || l->apart[i] || (bl_is_summed(b) && !k->atomic) ? BL_PRIVATE : 0;
}

static void write_key(bl_launcher *l) {
    bl_kernel *k = &l->kernel;
    uint32_t hash[4];
    memcpy(hash, l->routine->hash, sizeof hash);
    for (size_t i = 0; i < BL_COUNT(hash); i++) bl_must(BL_PUSH(k->key, hash[i]));
    bl_must(BL_PUSH(k->key, k->vectors));
    bl_must(BL_PUSH(k->key, is_flat(l) << 2 | (k->rows[0] != 0) << 1 | (k->pace == BL_ONE_BY_ONE)));
    const bl_binding *b = k->bindings.items;
    for (uint32_t i = 0; i < l->count; i++) {
        if (!is_memory(l, i)) continue;
        bl_memory_form *form = &l->forms[i];
        form->flags = flags_for(l, i, ++b);
        form->faults = !b->span.size && b->uses == BL_ADDS && b->type == BL_I32;
        bl_must(BL_PUSH(k->key, form->flags << 2 | form->faults << 1 | form->discarded));
    }
}

static bl_func *build(bl_module *module, const bl_kernel *kernel) {
    const bl_launcher *l = kernel->user;
    return bl_wrap_routine(module, &(bl_wrapping){l->routine, l->forms, kernel->rows[0] != 0 || is_flat(l)});
}

static void size_up(bl_launcher *l) {
    bl_kernel *k = &l->kernel;
    k->operations = l->routine->weight;
    for (const bl_inst *inst = l->routine->func->body->first; inst && !k->place.file; inst = inst->next)
        k->place = inst->place;
    k->loops = l->routine->loops;
    k->weight = (1 + (uint64_t)l->routine->weight) * (k->loops ? LOOP_WEIGHT : 1);
}

static void share_among_cores(bl_launcher *l) {
    bl_kernel *k = &l->kernel;
    const uint32_t *extents = l->launch->extents;
    if (extents[0] >= SHORTEST_ROW || extents[0] == k->size) memcpy(k->rows, extents, sizeof k->rows);
    k->pace = BL_IN_PARALLEL;
    bl_kernel_divide(k, 1);
    if (k->parallel) bl_find_apart(l);
    bind(l);
    k->pace = pace_of(l);
    bl_kernel_divide(k, bl_graph_threads());
    bl_assign_phases(l);
    if (k->parallel && k->rows[0] >= SHORTEST_WIDE_ROW)
        k->vectors = bl_vectors_for(&l->arena, l->routine->func);
}

static void give_to_card(bl_launcher *l) {
    l->kernel.device = BL_DEVICE_CUDA;
    l->kernel.pace = pace_on_card(l);
    bind(l);
}

static void lay_out(void *argument) {
    bl_launcher *l = argument;
    find_routine(l);
    l->forms = BL_NEW(&l->arena, bl_memory_form, l->count);
    l->shared = BL_NEW(&l->arena, bool, l->count);
    l->apart = BL_NEW(&l->arena, bool, l->count);
    if (l->launch->mode != BL_KERNEL_PRIMAL) protect_primal(l);
    find_shared(l);
    size_up(l);
    if (is_on_card(l)) give_to_card(l);
    else share_among_cores(l);
    pass_numbers(l);
    write_key(l);
}

static bl_status count_threads(uint32_t *out, const uint32_t extents[BL_COORDINATES]) {
    double threads = 1;
    for (int axis = 0; axis < BL_COORDINATES; axis++) threads *= extents[axis];
    if (threads > BL_MAX_TERM_SIZE)
        return bl_fail(BL_UNSUPPORTED, "a launch has at most 2^31 - 1 threads, not %.0f", threads);
    *out = (uint32_t)threads;
    return BL_OK;
}

bl_status bl_ir_kernel_launch(const bl_ir_kernel *kernel, const bl_kernel_launch *launch) {
    BL_LOCKED;
    bl_launcher l = {
        .source = kernel, .launch = launch, .kernel = {.build = build, .user = &l, .vectors = 1}};
    BL_TRY(count_threads(&l.kernel.size, launch->extents));
    if (!l.kernel.size) return BL_OK;
    BL_TRY(bl_turn_take());
    bl_status status = bl_protect(lay_out, &l);
    if (status == BL_OK) status = bl_kernel_run(&l.kernel);
    bl_turn_give();
    for (uint32_t i = 0; l.copies && i < l.count; i++)
        if (l.copies[i]) bl_cuda_free(l.copies[i], false);
    BL_VECTOR_FREE(l.kernel.bindings);
    BL_VECTOR_FREE(l.kernel.args);
    BL_VECTOR_FREE(l.kernel.key);
    bl_routine_release(l.routine);
    bl_arena_clear(&l.arena);
    return status;
}
