/* The scene's parameters, by number. */
#include "plugins/links.h"
#include "plugins/mesh/mesh.h"
#include "plugins/residence.h"
#include "render/scene/scene.h"

#include <math.h>
#include <string.h>

typedef struct range {
    float low, high;
} range;

static const range unbounded = {-INFINITY, INFINITY};

static range common(range a, range b) { return (range){fmaxf(a.low, b.low), fminf(a.high, b.high)}; }

static range narrowed(range r, const bl_field *field) {
    return field && bl_field_has_range(field) ? common(r, (range){field->low, field->high}) : r;
}

/* By the objects' positions. The values of a texture or a volume must suit every use of it. */
static range *find_ranges(const bl_object_set *objects, bl_arena *scratch) {
    range *ranges = BL_NEW(scratch, range, objects->count);
    for (uint32_t i = 0; i < objects->count; i++) ranges[i] = unbounded;
    for (uint32_t i = objects->count; i--;)
        for (const bl_holder *link = objects->items[i]->links; link; link = link->sibling) {
            bl_kind kind = link->held ? link->held->plugin->kind : BL_KIND_COUNT;
            if (kind != BL_KIND_texture && kind != BL_KIND_volume) continue;
            range *r = &ranges[bl_object_set_find(objects, link->held)];
            *r = common(*r, narrowed(ranges[i], link->field));
        }
    return ranges;
}

/* A mesh's attribute must suit every texture that shows one of its name. */
typedef struct shown {
    uint32_t key;
    range range;
} shown;

typedef BL_LIST(shown) shown_list;

static shown *find_shown(const shown_list *list, uint32_t key) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i].key == key) return &list->items[i];
    return NULL;
}

static shown_list list_shown(const bl_object_set *objects, const range *ranges, bl_arena *scratch) {
    shown_list list = {0};
    for (uint32_t i = 0; i < objects->count; i++) {
        const bl_object *texture = objects->items[i];
        if (strcmp(texture->plugin->name, "mesh_attribute") != 0) continue;
        uint32_t key = *(const uint32_t *)bl_object_words(texture, "attribute_key");
        float scale = *(const float *)bl_object_words(texture, "scale");
        range r = scale > 0 ? (range){ranges[i].low / scale, ranges[i].high / scale} : unbounded;
        shown *known = find_shown(&list, key);
        if (known) known->range = common(known->range, r);
        else BL_APPEND(scratch, list, (shown){key, r});
    }
    return list;
}

/* The author's names are taken first, whatever other path might spell one; and their objects are visited
 * first, so that a made-up name does not hide one that the description gives. */
static void visit_tops(bl_scene *scene, bl_lister *l) {
    bl_scene_top *tops = scene->tops.items, *end = tops + scene->tops.count;
    uint32_t nameless[BL_KIND_COUNT] = {0};
    for (bl_scene_top *top = tops; top < end; top++)
        if (top->name) top->name = bl_arena_format(&scene->arena, "%s", bl_lister_claim(l, top->name));
    for (const bl_scene_top *top = tops; top < end; top++)
        if (top->name) bl_lister_visit(l, top->object, top->name);
    for (bl_scene_top *top = tops; top < end; top++) {
        if (top->name) continue;
        bl_kind kind = top->object->plugin->kind;
        const char *wanted =
            bl_arena_format(l->arena, "%s_%u", bl_tag_name(bl_kind_tag(kind)), nameless[kind]++);
        top->name = bl_arena_format(&scene->arena, "%s", bl_lister_claim(l, wanted));
        top->made_up = true;
        bl_lister_visit(l, top->object, top->name);
    }
}

void bl_scene_list_params(bl_scene *scene, bl_lister *l) {
    const range *ranges = find_ranges(&scene->objects, l->arena);
    shown_list attributes = list_shown(&scene->objects, ranges, l->arena);
    if (scene->tops.count) visit_tops(scene, l);
    for (uint32_t i = 0; i < l->params.count; i++) {
        bl_keyed p = l->params.items[i];
        const bl_field *field = p.slot->field;
        if (field->type == BL_FIELD_ARRAY && !p.slot->data && !p.slot->count) continue;
        range r = narrowed(field->refusal ? unbounded : ranges[bl_object_set_find(&scene->objects, p.object)],
                           field);
        const shown *use = p.slot->name ? find_shown(&attributes, bl_attribute_key(p.slot->name)) : NULL;
        if (use) r = common(r, use->range);
        BL_APPEND(&scene->arena, scene->params,
                  (bl_scene_param_at){p.object, (uint32_t)(p.slot - p.object->slots), r.low, r.high});
        p.key = bl_arena_format(&scene->arena, "%s", p.key);
        bl_slot_set_key(p.slot, p.key);
        BL_APPEND(&scene->arena, scene->keys, p);
    }
}

bl_status bl_scene_entries(const bl_scene *scene, bl_entry_fn *visit, void *user) {
    for (int made_up = 0; made_up < 2; made_up++)
        for (uint32_t i = 0; i < scene->tops.count; i++) {
            const bl_scene_top *top = &scene->tops.items[i];
            if (top->made_up == made_up) BL_TRY(visit(user, &(bl_entry){top->name, top->object, NULL}));
        }
    return BL_OK;
}

size_t bl_scene_param_count(const bl_scene *scene) { return scene->keys.count; }

bl_status bl_scene_param(bl_param *out, const bl_scene *scene, size_t param) {
    *out = (bl_param){0};
    if (param >= scene->keys.count)
        return bl_fail(BL_INVALID, "there is no parameter %zu: the scene has %u", param, scene->keys.count);
    const bl_keyed *p = &scene->keys.items[param];
    bl_field_value v;
    BL_TRY(bl_object_read(&v, p->object, p->slot->field->name));
    BL_TRY(bl_fetch_to_host((void **)&v.values, v.array));
    *out = (bl_param){.key = p->key,
                      .rank = v.rank,
                      .count = v.count,
                      .integer = v.integer,
                      .values = v.values,
                      .low = scene->params.items[param].low,
                      .high = scene->params.items[param].high,
                      .refusal = v.about.refusal};
    memcpy(out->shape, v.shape, sizeof v.shape);
    return BL_OK;
}

bl_status bl_scene_find_param(size_t *out, const bl_scene *scene, const char *key) {
    return bl_keyed_find(out, scene->keys.items, scene->keys.count, key);
}

bl_status bl_scene_set_param(bl_scene *scene, size_t param, const void *values, size_t count) {
    bl_param about;
    BL_TRY(bl_scene_param(&about, scene, param));
    if (count != about.count)
        return bl_fail(BL_INVALID, "\"%s\" has %zu values, not %zu", about.key, about.count, count);
    const bl_keyed *p = &scene->keys.items[param];
    bl_edit edit = {p->object, p->slot->field->name, p->key, values, .count = count};
    return bl_objects_edit(&edit, 1, scene);
}
