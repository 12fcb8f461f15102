#include "render/driver/code.h"

#include "cfront/math_ir.h"
#include "ir/build.h"
#include "passes/cut.h"
#include "passes/passes.h"
#include "render/bake/specialise.h"

#include <string.h>

/* Paths in a queue, and so words in a column: an odd number of cache lines, which spreads the columns over
 * the cache's sets. A tree wants many rays at once; without one the whole queue should fit the first level.
 */
enum { TREE_CAPACITY = 33 * 16, SMALL_CAPACITY = 11 * 16 };

typedef struct compiler {
    const bl_baked *baked;
    const bl_target *target;
    bl_pool *pool;
    bool gradient;
    bl_specialiser specialiser;
    bl_func *stages[BL_STAGE_RESUME + BL_MAX_CUTS];
    bl_queue_layout layout;
} compiler;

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

static void cut_stages(compiler *c) {
    bl_queue_layout *layout = &c->layout;
    layout->capacity = c->baked->facts.small ? SMALL_CAPACITY : TREE_CAPACITY;
    bl_queues queues = {BL_HANDLE_QUEUE, BL_HANDLE_FINISHED, BL_HANDLE_COUNTS, layout->capacity};
    bl_func *kernel = bl_specialise(&c->specialiser, c->gradient ? "differentiate" : "render");
    bl_wavefront wavefront = bl_cut_kernel(&c->specialiser.module, kernel, queues);
    if (wavefront.cuts.count > BL_MAX_CUTS)
        bl_throw(BL_UNSUPPORTED, "an integrator may trace at most %d rays on a trip", BL_MAX_CUTS);
    layout->columns = wavefront.columns;
    layout->finished_columns = wavefront.finished_columns;
    layout->cut_count = wavefront.cuts.count;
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

static void build_stages(void *argument) {
    compiler *c = argument;
    cut_stages(c);
    c->stages[BL_STAGE_INTERSECT] = specialise_if(c, !c->baked->facts.small, "intersect");
    c->stages[BL_STAGE_WEIGH] = specialise_if(c, c->gradient, "weigh");
    const bl_module *math = bl_specialiser_source(&c->specialiser, bl_math_ir);
    for (uint32_t i = 0; i < BL_STAGE_RESUME + c->layout.cut_count; i++) {
        bl_legalise(c->stages[i], math, c->target->has_fma);
        c->stages[i] =
            bl_vectorise(&c->specialiser.module, c->stages[i]->name, c->stages[i], c->target->width);
    }
}

static bl_status compile(bl_program **out, void *user) {
    compiler *c = user;
    c->specialiser = (bl_specialiser){.classes = &c->baked->classes, .facts = c->baked->facts};
    bl_status status = bl_protect(build_stages, c);
    if (status == BL_OK)
        status = bl_program_compile(out, c->target, c->stages, BL_STAGE_RESUME + c->layout.cut_count,
                                    (bl_span){&c->layout, sizeof c->layout}, c->pool);
    bl_specialiser_clear(&c->specialiser);
    return status;
}

bl_status bl_code_for(bl_kept_code **out, bl_context *context, const bl_baked *baked, bool gradient) {
    compiler c = {.baked = baked, .target = &context->target, .pool = context->pool, .gradient = gradient};
    bl_text key = {0};
    bl_text_printf(&key, "%s;", gradient ? "gradient" : "picture");
    bl_baked_write_key(&key, baked, baked->facts);
    bl_status status = key.status;
    if (status == BL_OK) status = bl_context_code(out, context, (bl_span){key.data, key.size}, compile, &c);
    bl_text_clear(&key);
    return status;
}
