/* The scene's parameters. As in Mitsuba, a key is the first path that reaches the value. */
#include "base/text.h"
#include "render/scene/scene.h"

#include <math.h>
#include <string.h>

typedef struct range {
    float low, high;
} range;

typedef struct lister {
    bl_scene *scene;
    bl_arena *scratch;
    bool *seen;         /* by the objects' numbers */
    range *ranges;      /* likewise */
    const char **names; /* a hash set of the objects' paths */
    size_t mask;
} lister;

static range narrowed(range r, const bl_field *field) {
    if (!bl_field_has_range(field)) return r;
    return (range){fmaxf(r.low, field->low), fminf(r.high, field->high)};
}

/* A texture's values must suit every use of it. Its holders come after it in the list. */
static void find_ranges(lister *l) {
    for (uint32_t i = l->scene->objects.count; i--;) {
        const bl_object *object = l->scene->objects.items[i];
        range r = {-INFINITY, INFINITY};
        for (const bl_holder *h = object->holders; h && object->plugin->kind == BL_KIND_texture;
             h = h->next) {
            range use = narrowed(l->ranges[h->object->number], h->field);
            r = (range){fmaxf(r.low, use.low), fminf(r.high, use.high)};
        }
        l->ranges[i] = r;
    }
}

/* False if the name is taken. The hash is FNV-1a. */
static bool claim(lister *l, const char *name) {
    size_t hash = 2166136261U;
    for (const char *c = name; *c; c++) hash = (hash ^ (uint8_t)*c) * 16777619U;
    for (; l->names[hash & l->mask]; hash++)
        if (!strcmp(l->names[hash & l->mask], name)) return false;
    l->names[hash & l->mask] = name;
    return true;
}

static const char *claim_like(lister *l, const char *wanted) {
    const char *name = wanted;
    for (uint32_t n = 1; !claim(l, name); n++) name = bl_arena_format(l->scratch, "%s_%u", wanted, n);
    return name;
}

static void set_shape(bl_param *p, const bl_field *field, const bl_slot *slot) {
    size_t side = field->type == BL_FIELD_TRANSFORM ? 4 : field->type == BL_FIELD_UV_TRANSFORM ? 3 : 0;
    p->count = field->type == BL_FIELD_ARRAY ? slot->count : field->words;
    if (slot->channels) {
        p->rank = 3;
        p->shape[0] = p->count / slot->width / slot->channels, p->shape[1] = slot->width,
        p->shape[2] = slot->channels;
    } else if (side) {
        p->rank = 2;
        p->shape[0] = p->shape[1] = side;
    } else if (p->count > 1) {
        p->rank = 1;
        p->shape[0] = p->count;
    }
}

static void add_param(lister *l, bl_object *object, uint32_t number, const char *path) {
    const bl_field *field = &object->plugin->fields[number];
    bl_slot *slot = &object->slots[number];
    bool array = field->type == BL_FIELD_ARRAY;
    if (slot->hidden || (array && !slot->data)) return;
    range r = narrowed(field->refusal ? (range){-INFINITY, INFINITY} : l->ranges[object->number], field);
    bl_param p = {.key = bl_arena_format(&l->scene->arena, "%s.%s", path, field->name),
                  .integer = field->type == BL_FIELD_INTEGER || field->integers,
                  .values = array ? slot->data : (uint32_t *)object->record + field->offset,
                  .low = r.low,
                  .high = r.high,
                  .refusal = field->refusal};
    set_shape(&p, field, slot);
    slot->key = p.key;
    slot->param = l->scene->params.count;
    BL_APPEND(&l->scene->arena, l->scene->params, (bl_scene_param_at){object, number, p});
}

static void visit(lister *l, bl_object *object, const char *path);

static void visit_within(lister *l, bl_object *object, const char *path, const char *name) {
    if (object && !l->seen[object->number])
        visit(l, object, claim_like(l, bl_arena_format(l->scratch, "%s.%s", path, name)));
}

static void visit(lister *l, bl_object *object, const char *path) {
    l->seen[object->number] = true;
    for (int kind = 0; kind < BL_KIND_COUNT; kind++)
        visit_within(l, object->attached[kind], path, bl_kind_name(kind));
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        const bl_field *field = &object->plugin->fields[i];
        if (field->role & BL_PARAM) add_param(l, object, i, path);
        if (field->type != BL_FIELD_SHAPE) visit_within(l, object->slots[i].child, path, field->name);
    }
}

/* The objects with names go first: a made-up name should not hide one that the file gives. */
static void visit_top(lister *l, const bl_factory *factory, bool named) {
    const bl_node *root = l->scene->document->root;
    uint32_t nameless[BL_TAG_COUNT] = {0};
    for (uint32_t i = 0; i < root->properties.count; i++) {
        const bl_property *p = &root->properties.items[i];
        if (p->kind != BL_PROPERTY_NODE || l->seen[factory->made[p->node->index]->number]) continue;
        const bl_node *node = p->node;
        if (named != (node->id || !p->unnamed)) continue;
        const char *name =
            named ? p->name
                  : bl_arena_format(l->scratch, "%s_%u", bl_tag_name(node->tag), nameless[node->tag]++);
        visit(l, factory->made[node->index], node->id ? node->id : claim_like(l, name));
    }
}

void bl_scene_list_params(bl_scene *scene, const bl_factory *factory, bl_arena *scratch) {
    const bl_node *root = scene->document->root;
    const bl_property *first = root->properties.items;
    size_t count = scene->objects.count, room = 16;
    while (room < 2 * (count + root->properties.count)) room *= 2;
    lister l = {scene,
                scratch,
                BL_NEW(scratch, bool, count),
                BL_NEW(scratch, range, count),
                BL_NEW(scratch, const char *, room),
                room - 1};
    find_ranges(&l);

    /* An id is its object's, whatever other path might spell it first. */
    for (uint32_t i = 0; i < root->properties.count; i++)
        if (first[i].kind == BL_PROPERTY_NODE && first[i].node->id) claim(&l, first[i].node->id);
    visit_top(&l, factory, true);
    visit_top(&l, factory, false);
}

size_t bl_scene_param_count(const bl_scene *scene) { return scene->params.count; }

bl_status bl_scene_param(bl_param *out, const bl_scene *scene, size_t param) {
    *out = (bl_param){0};
    if (param >= scene->params.count)
        return bl_fail(BL_INVALID, "there is no parameter %zu: the scene has %u", param, scene->params.count);
    *out = scene->params.items[param].about;
    return BL_OK;
}

bl_status bl_scene_find_param(size_t *out, const bl_scene *scene, const char *key) {
    for (size_t i = 0; i < scene->params.count; i++) {
        if (strcmp(scene->params.items[i].about.key, key) != 0) continue;
        *out = i;
        return BL_OK;
    }
    bl_nearest nearest = {.typed = key};
    for (size_t i = 0; i < scene->params.count; i++)
        bl_nearest_offer(&nearest, scene->params.items[i].about.key);
    if (!nearest.best) return bl_fail(BL_INVALID, "unknown parameter \"%s\": the scene has none", key);
    return bl_fail(BL_INVALID, "unknown parameter \"%s\"; the nearest is \"%s\"", key, nearest.best);
}
