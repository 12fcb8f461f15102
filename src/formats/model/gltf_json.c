/* Members of glTF's JSON, checked. */
#include "formats/model/gltf.h"

#include <math.h>

void bl_gltf_rethrow(const bl_gltf *g, bl_status status) {
    if (g->list) bl_set_error("%s[%zu]: %s", g->list, g->item, bl_last_error());
    bl_throw_at(status, ((bl_place){g->model->path, 0}), "%s", bl_last_error());
}

static double as_number(const bl_gltf *g, const json_t *value, const char *name) {
    if (!json_is_number(value) || !isfinite((float)json_number_value(value)))
        bl_gltf_throw(g, "\"%s\" must be finite and a number", name);
    return json_number_value(value);
}

static size_t as_count(const bl_gltf *g, const json_t *value, const char *name) {
    double number = as_number(g, value, name);
    if (!(number >= 0 && number < 0x1p48) || number != floor(number))
        bl_gltf_throw(g, "\"%s\" cannot be %g", name, number);
    return (size_t)number;
}

double bl_gltf_number(const bl_gltf *g, const json_t *of, const char *name, double fallback) {
    const json_t *value = json_object_get(of, name);
    return value ? as_number(g, value, name) : fallback;
}

size_t bl_gltf_count(const bl_gltf *g, const json_t *of, const char *name, size_t fallback) {
    const json_t *value = json_object_get(of, name);
    return value ? as_count(g, value, name) : fallback;
}

const char *bl_gltf_text(const bl_gltf *g, const json_t *of, const char *name, const char *fallback) {
    const json_t *value = json_object_get(of, name);
    if (value && !json_is_string(value)) bl_gltf_throw(g, "\"%s\" must be a string", name);
    return value ? json_string_value(value) : fallback;
}

const json_t *bl_gltf_list(const bl_gltf *g, const json_t *of, const char *name) {
    const json_t *value = json_object_get(of, name);
    if (value && !json_is_array(value)) bl_gltf_throw(g, "\"%s\" must be a list", name);
    return value;
}

bool bl_gltf_numbers(double *out, size_t count, const bl_gltf *g, const json_t *of, const char *name) {
    const json_t *list = bl_gltf_list(g, of, name);
    if (list && json_array_size(list) != count) bl_gltf_throw(g, "\"%s\" must have %zu numbers", name, count);
    for (size_t i = 0; list && i < count; i++) out[i] = as_number(g, json_array_get(list, i), name);
    return list != NULL;
}

const json_t *bl_gltf_extension(const json_t *of, const char *name) {
    return json_object_get(json_object_get(of, "extensions"), name);
}

size_t bl_gltf_index(const bl_gltf *g, const json_t *value, const json_t *list, const char *list_name) {
    if (!value) return SIZE_MAX;
    size_t index = as_count(g, value, list_name);
    if (index >= json_array_size(list))
        bl_gltf_throw(g, "it uses %s[%zu], of %zu", list_name, index, json_array_size(list));
    return index;
}

const json_t *bl_gltf_follow(const bl_gltf *g, const json_t *of, const char *name, const char *list) {
    const json_t *items = bl_gltf_list(g, g->root, list);
    return json_array_get(items, bl_gltf_index(g, json_object_get(of, name), items, list));
}

const char *bl_gltf_name(const bl_gltf *g, const json_t *of, const char *kind, size_t index) {
    const char *name = bl_gltf_text(g, of, "name", "");
    return *name ? bl_arena_format(&g->model->arena, "%s", name)
                 : bl_arena_format(&g->model->arena, "%s_%zu", kind, index);
}
