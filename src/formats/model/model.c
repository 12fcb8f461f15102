#include "formats/model/model.h"

#include "base/memory.h"
#include "formats/resolve.h"

#include <string.h>

/* One that failed stays in the list, to be freed with the rest, as its load ends there. */
const bl_model *bl_document_model(bl_document *document, const char *path, bl_model_format format) {
    for (const bl_model *known = document->models; known; known = known->next)
        if (known->format == format && !strcmp(known->path, path)) return known;
    bl_model *model = BL_ALLOC(bl_model, 1);
    if (!model) bl_rethrow(BL_NO_MEMORY);
    *model = (bl_model){.next = document->models, .path = "", .format = format};
    document->models = model;
    model->path = bl_arena_format(&model->arena, "%s", path);
    (format == BL_MODEL_GLTF ? bl_model_read_gltf : bl_model_read_obj)(model, document);
    return model;
}

void bl_document_drop_models(bl_document *document) {
    for (bl_model *model; (model = document->models);) {
        document->models = model->next;
        for (uint32_t i = 0; i < model->parts.count; i++) bl_mesh_data_clear(&model->parts.items[i].mesh);
        bl_arena_clear(&model->arena);
        bl_free(model);
    }
}

bl_model_material bl_plain_material(const char *name) {
    return (bl_model_material){.name = name,
                               .colour.value = {1, 1, 1},
                               .roughness.value = {1},
                               .opacity.value = {1},
                               .normal.value = {1, 1, 1},
                               .eta = 1.5};
}

bl_mesh_data *bl_model_add_part(bl_model *model, uint32_t material) {
    BL_APPEND(&model->arena, model->parts, (bl_model_part){.material = material});
    return &model->parts.items[model->parts.count - 1].mesh;
}

typedef struct search {
    bl_arena *arena;
    const bl_document *document;
    const char *name;
    bl_place place;
    const char *path;
} search;

static void look(void *argument) {
    search *s = argument;
    s->path = bl_resolve(s->arena, s->document, bl_folder_of(s->arena, s->place.file), s->name, s->place);
}

static bool finds(search *s) {
    bl_status status = bl_protect(look, s);
    if (status != BL_IO) bl_must(status);
    return status == BL_OK;
}

const char *bl_model_resolve(bl_arena *arena, const bl_document *document, const char *name, bl_place place) {
    search s = {arena, document, name, place, NULL};
    if (finds(&s)) return s.path;
    const char *last = name + strlen(name);
    while (last > name && last[-1] != '/' && last[-1] != '\\') last--;
    for (int i = last == name; i < 2; i++) {
        s.name = i ? bl_arena_format(arena, "textures/%s", last) : last;
        if (!finds(&s)) continue;
        bl_log(BL_LOG_WARNING, "%s: there is no \"%s\", so %s is used", place.file, name, s.path);
        return s.path;
    }
    s.name = name;
    look(&s);
    return s.path;
}
