#include "render/driver/code.h"

#include "backend/cuda/work.h"
#include "cfront/math_ir.h"
#include "ir/copy.h"
#include "passes/cut.h"
#include "passes/passes.h"
#include "render/bake/specialise.h"

#include <stdio.h>
#include <string.h>

/* Paths in a queue, and so words in a column: an odd number of cache lines, which spreads the columns over
 * the cache's sets. A tree wants many rays at once; without one the whole queue should fit the first level.
 */
enum { TREE_CAPACITY = BL_LARGEST_QUEUE, SMALL_CAPACITY = 11 * 16 };

typedef struct compiler {
    const bl_code_request *request;
    const bl_context *context;
    const bl_target *target;
    char kernel[64];
    bool ran;
    bl_specialiser specialiser;
    bl_func *stages[BL_STAGE_RESUME + BL_MAX_CUTS];
    bl_queue_layout layout;
} compiler;

static void name_kernel(compiler *c) {
    static const char *const endings[] = {"", "_forward", "_backward"};
    const bl_code_request *request = c->request;
    const char *own = request->spreads ? "spread" : "render";
    (void)snprintf(c->kernel, sizeof c->kernel, "%s%s", request->kernel ? request->kernel : own,
                   endings[request->mode]);
}

static bl_question question_of(const bl_inst *call) {
    static const char *const names[] = {"queue.pause", "queue.trace", "queue.occluded"};
    for (size_t i = 0; i < BL_COUNT(names); i++)
        if (strcmp(call->callee->name, names[i]) == 0) return (bl_question)i;
    bl_throw_at(BL_UNSUPPORTED, call->place, "%s is not defined", call->callee->name);
}

static bl_func *specialise_if(compiler *c, bool needed, const char *kernel) {
    if (needed) return bl_specialise(&c->specialiser, kernel);
    bl_signature signature = {.params = (bl_type[]){BL_I32}, .param_count = 1};
    bl_builder b;
    bl_begin(&b, bl_func_new(&c->specialiser.module, kernel, signature));
    bl_finish(&b, BL_NO_VALUES);
    return b.func;
}

static bool uses(const bl_region *region, bl_op op) {
    BL_EACH_INST (inst, region) {
        if (inst->op == op) return true;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (uses(inst->regions[i], op)) return true;
    }
    return false;
}

/* Derivatives have been taken by now, and a value and its detached twin would each take a column. */
static bool drop_detach(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_detach) return false;
    bl_bind(c, inst->results, bl_copied_all(c, inst->args, 1).items, 1);
    return true;
}

/* Throws BL_UNSUPPORTED if the kernel has not the shape for it. */
static void cut_stages(void *argument) {
    compiler *c = argument;
    bl_func *kernel = c->stages[BL_STAGE_START];
    if (uses(kernel->body, BL_OP_push)) bl_throw(BL_UNSUPPORTED, "a tape cannot wait in a queue");
    bl_rewrite(kernel, drop_detach, NULL);
    bl_pass_dce(kernel);
    bl_queue_layout *layout = &c->layout;
    bool on_card = c->request->facts.on_card;
    layout->capacity = on_card ? BL_CARD_BLOCK : c->request->facts.small ? SMALL_CAPACITY : TREE_CAPACITY;
    bl_queues queues = {BL_HANDLE_QUEUE,    on_card ? BL_HANDLE_NEXT_QUEUE : BL_HANDLE_QUEUE,
                        BL_HANDLE_FINISHED, BL_HANDLE_COUNTS,
                        layout->capacity,   on_card};
    bl_wavefront wavefront = bl_cut_kernel(&c->specialiser.module, kernel, queues);
    if (wavefront.cuts.count > BL_MAX_CUTS) bl_throw(BL_UNSUPPORTED, "a trip has too many rays");
    layout->columns = wavefront.columns;
    layout->finished_columns = wavefront.finished_columns;
    layout->cut_count = wavefront.cuts.count;
    layout->loops = wavefront.cuts.items[0].call->parent->depth > 0;
    c->stages[BL_STAGE_START] = wavefront.start;
    c->stages[BL_STAGE_FINISH] = wavefront.finish;
    for (uint32_t k = 0; k < layout->cut_count; k++) {
        const bl_cut *cut = &wavefront.cuts.items[k];
        layout->cuts[k].question = question_of(cut->call);
        layout->cuts[k].request = cut->request;
        layout->cuts[k].answer = cut->answer;
        c->stages[BL_STAGE_RESUME + k] = cut->resume;
    }
}

static void leave_uncut(compiler *c) {
    c->layout = (bl_queue_layout){.walks = uses(c->stages[BL_STAGE_START]->body, BL_OP_call)};
    c->specialiser.facts.inline_rays = true;
    if (c->layout.walks) c->stages[BL_STAGE_START] = bl_specialise(&c->specialiser, c->kernel);
    c->stages[BL_STAGE_FINISH] = specialise_if(c, false, "finish");
}

static uint32_t tables_written_in(const bl_region *region) {
    uint32_t tables = 0;
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) tables |= tables_written_in(inst->regions[i]);
        if (inst->op != BL_OP_buffer || inst->flags & BL_READ_ONLY || !bl_is_constant(inst->args[0]))
            continue;
        uint64_t table = inst->args[0]->bits - BL_HANDLE_EXTRA_0;
        if (table < BL_EXTRA_TABLE_COUNT) tables |= 1U << table;
    }
    return tables;
}

/* On a card all paths add to one film, and to one shadow of each parameter. Floats would drift. */
static bool sum_in_double(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_accumulate || bl_access_type(inst) != BL_F32 ||
        bl_is_result_of(inst->args[BL_ARG_MEM], BL_OP_local))
        return false;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    for (uint32_t i = BL_ARG_VALUES; i < args.count; i++)
        args.items[i] = bl_cast(c->b, BL_OP_convert, BL_F64, args.items[i]);
    bl_emit_like(c->b, inst, args);
    return true;
}

static bl_func *fit_to_target(compiler *c, bl_func *stage) {
    bl_legalise(stage, bl_specialiser_source(&c->specialiser, bl_math_ir), c->target->has_fma);
    if (!c->request->facts.on_card)
        return bl_vectorise(&c->specialiser.module, stage->name, stage, c->target->width);
    c->layout.written_tables |= tables_written_in(stage->body);
    bl_rewrite(stage, sum_in_double, NULL);
    return stage;
}

static void build_stages(void *argument) {
    compiler *c = argument;
    const bl_code_request *request = c->request;
    c->stages[BL_STAGE_START] = bl_specialise(&c->specialiser, c->kernel);
    bl_status cut = bl_protect(cut_stages, c);
    if (cut == BL_UNSUPPORTED) leave_uncut(c);
    else bl_must(cut);
    c->stages[BL_STAGE_INTERSECT] = specialise_if(c, !request->facts.small && cut == BL_OK,
                                                  request->facts.on_card ? "answer" : "intersect");
    c->stages[BL_STAGE_WEIGH] =
        specialise_if(c, request->mode == BL_PASS_BACKWARD && !request->spreads && !request->kernel, "weigh");
    for (uint32_t i = 0; i < BL_STAGE_RESUME + c->layout.cut_count; i++)
        c->stages[i] = fit_to_target(c, c->stages[i]);
}

static bl_status compile(bl_program **out, void *user) {
    compiler *c = user;
    c->ran = true;
    c->specialiser = (bl_specialiser){.classes = &c->request->baked->classes, .facts = c->request->facts};
    bl_status status = bl_protect(build_stages, c);
    if (status == BL_OK)
        status = bl_program_compile(out, c->target, c->stages, BL_STAGE_RESUME + c->layout.cut_count,
                                    (bl_span){&c->layout, sizeof c->layout}, c->context->pool);
    bl_specialiser_clear(&c->specialiser);
    return status;
}

static void outline(bl_text *out, void *user) {
    const compiler *c = user;
    bl_text_printf(out, "%s\n", c->kernel);
    bl_baked_write_outline(out, c->request->baked, c->request->facts);
}

bl_status bl_code_for(bl_kept_code **out, bool *compiled, bl_context *context,
                      const bl_code_request *request) {
    compiler c = {request, context, .target = request->facts.on_card ? &bl_cuda_target : &context->target};
    bl_text key = {0};
    name_kernel(&c);
    bl_text_printf(&key, "%s;", c.kernel);
    bl_baked_write_key(&key, request->baked, request->facts);
    bl_status status = key.status;
    bl_code_order order = {c.target, {key.data, key.size}, outline, compile, &c};
    if (status == BL_OK) status = bl_context_code(out, context, &order);
    bl_text_clear(&key);
    *compiled = c.ran;
    return status;
}
