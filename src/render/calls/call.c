/* A function of entries/ on arrays: bake its objects, specialise it to them, and call that. */
#include "array/function.h"
#include "base/memory.h"
#include "render/bake/pools.h"
#include "render/bake/sources.h"
#include "render/bake/specialise.h"
#include "render/calls/kinds.h"
#include "render/scene/geometry.h"

#include <backlight/array_call.h>
#include <string.h>

typedef struct caller {
    const bl_call_request *call;
    const char *source, *entry; /* its file's IR, and its name after the dot */
    bl_bake_plan recipe;
    bl_baked baked;
    bl_specialiser specialiser;
    bl_function *function;
    bl_array **tables;
} caller;

static bl_status read_call(caller *c) {
    const bl_call_request *call = c->call;
    size_t stem = strcspn(call->name, ".");
    c->source = call->name[stem] ? bl_entry_source(call->name, stem) : NULL;
    if (!c->source) return bl_fail(BL_INVALID, "there is no function \"%s\"", call->name);
    c->entry = call->name + stem + 1;
    c->recipe =
        (bl_bake_plan){.scene = call->scene,
                       .parts = BL_WHOLE_SCENE,
                       .attached = true,
                       .edges = strncmp(call->name, "edge.", stem + 1) ? BL_EDGES_NONE : BL_EDGES_UNLISTED,
                       .in_picture = call->in_picture,
                       .for_arrays = true};
    BL_TRY(bl_variant_parse(&c->recipe.variant, call->variant));
    if (call->scene) BL_TRY(bl_scene_need_variant(call->scene, call->variant));
    if (call->scene) c->recipe.device = bl_variant_device(call->variant);
    if (call->self) c->recipe.given[call->self->plugin->kind] = call->self;
    if (call->parts) BL_TRY(bl_read_kinds(&c->recipe.parts, call->parts));
    return call->published ? bl_read_kinds(&c->recipe.published, call->published) : BL_OK;
}

/* Its results may be the ids of any of them. */
static void publish_scene(const bl_baked *baked, const bl_scene *scene) {
    for (uint32_t i = 0; i < baked->geometry->body_count; i++) bl_object_publish(baked->geometry->bodies[i]);
    for (uint32_t i = 0; i < scene->lights.count; i++) bl_object_publish(scene->lights.items[i].emitter);
}

static const bl_func *specialise(bl_module *module, void *user) {
    caller *c = user;
    const char *name = bl_arena_format(&module->arena, "entry.%s", c->entry);
    const bl_func *general = bl_specialiser_find(&c->specialiser, c->source, name);
    if (!general) bl_throw(BL_INVALID, "there is no function \"%s\"", c->call->name);
    return bl_specialise_function(&c->specialiser, module, c->call->name, general, c->call->self,
                                  c->call->wavelengths);
}

static bl_status find_function(caller *c) {
    bl_text key = {0};
    bl_text_printf(&key, "%s %d %d;", c->call->name, c->call->self != NULL, c->call->wavelengths);
    bl_baked_write_key(&key, &c->baked, c->baked.facts);
    c->specialiser = (bl_specialiser){.classes = &c->baked.classes, .facts = c->baked.facts};
    bl_status status = key.status;
    if (status == BL_OK)
        status = bl_function_find(&c->function, (bl_span){key.data, key.size}, specialise, c);
    bl_specialiser_clear(&c->specialiser);
    bl_text_clear(&key);
    return status;
}

static bl_status prepare(void *user) {
    caller *c = user;
    bl_scene *scene = c->call->scene;
    if (scene) BL_TRY(bl_scene_refresh_for_arrays(scene));
    BL_TRY(bl_bake(&c->baked, &c->recipe));
    if (scene) publish_scene(&c->baked, scene);
    BL_TRY(find_function(c));
    if (bl_function_result_count(c->function) > BL_MAX_CALL_RESULTS)
        return bl_fail(BL_UNSUPPORTED, "%s has too many results", c->call->name);
    c->tables = BL_ALLOC(bl_array *, c->baked.table.count);
    if (!c->tables) return BL_NO_MEMORY;
    for (uint32_t handle = 0; handle < c->baked.table.count; handle++)
        if (bl_function_reads(c->function, handle))
            BL_TRY(bl_baked_array(&c->tables[handle], &c->baked, handle));
    return BL_OK;
}

bl_status bl_array_call(bl_array *out[BL_MAX_CALL_RESULTS], size_t *count, const bl_call_request *call) {
    caller c = {.call = call};
    *count = 0;
    BL_TRY(read_call(&c));
    bl_status status = bl_array_outside_traces(prepare, &c);
    bl_function_inputs inputs = {call->args, call->arg_count, c.tables, c.baked.table.count, call->mask};
    if (status == BL_OK) status = bl_function_call(out, c.function, &inputs);
    if (status == BL_OK) *count = bl_function_result_count(c.function);
    for (uint32_t handle = 0; c.tables && handle < c.baked.table.count; handle++)
        bl_array_release(c.tables[handle]);
    bl_free((void *)c.tables);
    bl_function_release(c.function);
    bl_baked_clear(&c.baked);
    return status;
}
