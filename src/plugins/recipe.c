/* A recipe has no lines, so the place of each part is the path of names that leads to it. */
#include "plugins/recipe.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct named_node {
    const char *name;
    bl_node *node;
} named_node;

typedef struct reference {
    bl_node *holder;
    uint32_t property;
    const char *target;
} reference;

typedef struct describer {
    bl_factory *factory;
    BL_LIST(named_node) names;
    BL_LIST(reference) references;
    uint32_t depth;
} describer;

static bl_tag tag_of(const bl_factory *f, const char *type, bl_place place) {
    for (size_t i = 0; i < f->options->type_count; i++)
        if (!strcmp(f->options->types[i].name, type))
            return bl_kind_tag(bl_kind_named(f->options->types[i].kind));
    return bl_tag_of_type(type, place);
}

static void add_name(describer *d, const char *name, bl_node *node) {
    if (name) BL_APPEND(d->factory->arena, d->names, (named_node){name, node});
}

static bl_node *new_node(describer *d, bl_tag tag, const char *type, const char *id, bl_place place) {
    bl_node *node = NULL;
    bl_must(bl_node_new(&node, d->factory->document, tag, type, id, place));
    add_name(d, place.file, node);
    return node;
}

static bl_node *describe_live(describer *d, bl_object *object, bl_place place) {
    if (!object) bl_throw_at(BL_INVALID, place, "the object is missing");
    bl_node *node = new_node(d, bl_kind_tag(object->plugin->kind), object->plugin->name, object->name, place);
    node->live = object;
    return node;
}

static bl_spectrum_samples checked_spectrum(const bl_item *s, bl_place place) {
    bl_spectrum_samples samples = {(uint32_t)s->spectrum.count, s->spectrum.wavelengths, s->spectrum.values};
    if (!samples.values || (samples.wavelengths && samples.count < 2))
        bl_throw_at(BL_INVALID, place, "a spectrum is one value, or values at two or more wavelengths");
    for (uint32_t i = 0; samples.wavelengths && i < samples.count; i++)
        if (!isfinite(samples.wavelengths[i] + samples.values[i]) ||
            (i && samples.wavelengths[i] <= samples.wavelengths[i - 1]))
            bl_throw_at(BL_INVALID, place,
                        "a spectrum needs finite values at wavelengths in increasing order");
    return samples;
}

static bl_node *describe(describer *d, const bl_recipe *recipe, bl_tag tag, const char *path,
                         const char *name);

static void set_value(bl_property *p, describer *d, const bl_item *s) {
    switch (s->type) {
    case BL_ITEM_BOOLEAN: p->boolean = s->boolean; break;
    case BL_ITEM_INTEGER: p->integer = s->integer; break;
    case BL_ITEM_NUMBER: p->number = s->number; break;
    case BL_ITEM_STRING: p->string = s->string ? s->string : ""; break;
    case BL_ITEM_VECTOR:
    case BL_ITEM_RGB: memcpy(p->vector, s->vector, sizeof p->vector); break;
    case BL_ITEM_SPECTRUM: p->spectrum = checked_spectrum(s, p->place); break;
    case BL_ITEM_TRANSFORM: memcpy(p->transform.m, s->transform, sizeof p->transform.m); break;
    case BL_ITEM_TENSOR: p->tensor = &s->tensor; break;
    case BL_ITEM_OBJECT: p->node = describe_live(d, s->object, p->place); break;
    case BL_ITEM_RECIPE: p->node = describe(d, s->recipe, BL_TAG_COUNT, p->place.file, s->name); break;
    case BL_ITEM_REFERENCE: p->reference = true; break;
    case BL_ITEM_OPAQUE: p->opaque = s->opaque; break;
    }
}

/* By the types of items. */
static const bl_property_kind kinds[] = {
    BL_PROPERTY_BOOLEAN, BL_PROPERTY_INTEGER,  BL_PROPERTY_FLOAT,     BL_PROPERTY_STRING, BL_PROPERTY_VECTOR,
    BL_PROPERTY_RGB,     BL_PROPERTY_SPECTRUM, BL_PROPERTY_TRANSFORM, BL_PROPERTY_TENSOR, BL_PROPERTY_NODE,
    BL_PROPERTY_NODE,    BL_PROPERTY_NODE,     BL_PROPERTY_OPAQUE};

static void add_item(describer *d, bl_node *node, const bl_item *s, const char *path) {
    if ((size_t)s->type >= BL_COUNT(kinds) || (!s->name && kinds[s->type] != BL_PROPERTY_NODE))
        bl_throw_at(BL_INVALID, node->place, "an item has no name, or no valid type");
    bl_property p = {.name = s->name, .place = node->place, .kind = kinds[s->type]};
    bl_arena *arena = d->factory->arena;
    if (p.kind == BL_PROPERTY_NODE) {
        const char *name = s->name ? s->name : bl_arena_format(arena, "_arg_%u", node->unnamed_count);
        p.place.file = path ? bl_arena_format(arena, "%s.%s", path, name) : name;
    }
    set_value(&p, d, s);
    if (p.reference) BL_APPEND(arena, d->references, (reference){node, node->properties.count, s->string});
    bl_must(bl_node_add(d->factory->document, node, &p));
}

static bl_node *describe(describer *d, const bl_recipe *recipe, bl_tag tag, const char *path,
                         const char *name) {
    bl_place place = {.file = path};
    if (!recipe || !recipe->type) bl_throw_at(BL_INVALID, place, "an object needs a \"type\"");
    if (++d->depth > BL_MAX_NODE_DEPTH)
        bl_throw(BL_INVALID, "objects are nested more than %d deep", BL_MAX_NODE_DEPTH);
    if (tag == BL_TAG_COUNT) tag = tag_of(d->factory, recipe->type, place);
    bl_node *node = new_node(d, tag, recipe->type, recipe->id ? recipe->id : name, place);
    add_name(d, recipe->id, node);
    for (size_t i = 0; i < recipe->count; i++) add_item(d, node, &recipe->items[i], path);
    d->depth--;
    return node;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const named_node *)a)->name, ((const named_node *)b)->name);
}

static bl_node *find_node(const describer *d, const char *name, bl_place place) {
    const named_node *all = d->names.items, *end = all + d->names.count, key = {.name = name};
    const named_node *found = all ? bsearch(&key, all, d->names.count, sizeof key, by_name) : NULL;
    if (!found) {
        bl_nearest nearest = {.typed = name};
        for (uint32_t i = 0; i < d->names.count; i++) bl_nearest_offer(&nearest, all[i].name);
        if (!nearest.best) bl_throw_at(BL_INVALID, place, "unknown id \"%s\"", name);
        bl_throw_at(BL_INVALID, place, "unknown id \"%s\"; the nearest is \"%s\"", name, nearest.best);
    }
    while (found > all && !by_name(found - 1, &key)) found--;
    for (const named_node *same = found; same < end && !by_name(same, &key); same++)
        if (same->node != found->node)
            bl_throw_at(BL_INVALID, place, "the id \"%s\" names two objects", name);
    return found->node;
}

void bl_describe_recipe(bl_factory *f, const bl_recipe *recipe, bl_tag tag) {
    describer d = {.factory = f};
    for (size_t i = 0; i < f->options->search_path_count; i++)
        bl_must(bl_document_add_folder(f->document, f->options->search_paths[i], false));
    f->document->root = describe(&d, recipe, tag, NULL, NULL);
    if (!d.references.count) return;
    if (d.names.count) qsort(d.names.items, d.names.count, sizeof(named_node), by_name);
    for (uint32_t i = 0; i < d.references.count; i++) {
        const reference *use = &d.references.items[i];
        bl_property *p = &use->holder->properties.items[use->property];
        p->node = find_node(&d, use->target ? use->target : "", p->place);
    }
    bl_must(bl_document_check(f->document));
}

/* --- And back --- */

static bl_item item_of(bl_factory *f, const bl_property *p) {
    bl_item s = {.name = p->name};
    while (kinds[s.type] != p->kind) s.type++;
    switch (p->kind) {
    case BL_PROPERTY_BOOLEAN: s.boolean = p->boolean; break;
    case BL_PROPERTY_INTEGER: s.integer = p->integer; break;
    case BL_PROPERTY_FLOAT: s.number = p->number; break;
    case BL_PROPERTY_STRING: s.string = p->string; break;
    case BL_PROPERTY_SPECTRUM:
        s.spectrum.count = p->spectrum.count;
        s.spectrum.wavelengths = p->spectrum.wavelengths;
        s.spectrum.values = p->spectrum.values;
        break;
    case BL_PROPERTY_TRANSFORM: memcpy(s.transform, p->transform.m, sizeof s.transform); break;
    case BL_PROPERTY_NODE: s.object = bl_factory_make(f, p->node); break;
    case BL_PROPERTY_TENSOR: s.tensor = *p->tensor; break;
    case BL_PROPERTY_OPAQUE: s.opaque = p->opaque; break;
    default: memcpy(s.vector, p->vector, sizeof s.vector); break;
    }
    return s;
}

bl_recipe bl_recipe_of(bl_factory *f, const bl_node *node) {
    bl_item *items = BL_NEW(f->arena, bl_item, node->properties.count);
    for (uint32_t i = 0; i < node->properties.count; i++) items[i] = item_of(f, &node->properties.items[i]);
    return (bl_recipe){node->type, items, node->properties.count, node->id};
}
