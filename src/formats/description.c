#include "formats/description.h"

#include "base/memory.h"
#include "formats/listing.h"
#include "formats/model/model.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A node with room for more properties than this finds them by hashing: a scene may name 100,000 shapes. */
enum { LONGEST_SCAN = 16 };

const char *bl_tag_name(bl_tag tag) {
    static const char *const names[BL_TAG_COUNT] = {"scene",  "shape", "bsdf",    "texture", "emitter",
                                                    "sensor", "film",  "rfilter", "sampler", "integrator",
                                                    "medium", "phase", "volume"};
    return names[tag];
}

const char *bl_property_kind_name(bl_property_kind kind) {
    static const char *const names[BL_PROPERTY_KIND_COUNT] = {"boolean", "integer", "float",    "string",
                                                              "vector",  "rgb",     "spectrum", "transform",
                                                              "object",  "tensor",  "opaque"};
    return names[kind];
}

/* Each `own` replaces what is borrowed by a copy in the arena. NULL stays NULL. */
static bl_status own_text(bl_arena *arena, const char **text) {
    if (!*text) return BL_OK;
    size_t size = strlen(*text) + 1;
    char *copy = bl_arena_alloc(arena, size, 1);
    if (!copy) return BL_NO_MEMORY;
    *text = memcpy(copy, *text, size);
    return BL_OK;
}

static bl_status own_numbers(bl_arena *arena, const double **numbers, size_t count) {
    if (!*numbers) return BL_OK;
    double *copy = BL_ARENA_ARRAY(arena, double, count);
    if (!copy) return BL_NO_MEMORY;
    *numbers = memcpy(copy, *numbers, count * sizeof *copy);
    return BL_OK;
}

/* Neighbours nearly always come from one file, and then share its name. */
static bl_status own_place(bl_arena *arena, bl_place *place, const bl_node *neighbour) {
    const char *known = neighbour ? neighbour->place.file : NULL;
    if (!known || !place->file || strcmp(known, place->file) != 0) return own_text(arena, &place->file);
    place->file = known;
    return BL_OK;
}

static bl_status own_property(bl_arena *arena, bl_property *p, const bl_node *node) {
    BL_TRY(own_text(arena, &p->name));
    BL_TRY(own_place(arena, &p->place, node));
    if (p->kind == BL_PROPERTY_STRING) return own_text(arena, &p->string);
    if (p->kind != BL_PROPERTY_SPECTRUM) return BL_OK;
    if (!p->spectrum.wavelengths) p->spectrum.count = 1;
    BL_TRY(own_numbers(arena, &p->spectrum.wavelengths, p->spectrum.count));
    return own_numbers(arena, &p->spectrum.values, p->spectrum.count);
}

/* A copy of a full list's items with twice the room, or NULL. */
static void *doubled(bl_arena *arena, const void *items, uint32_t *capacity, size_t size) {
    uint32_t grown = BL_MAX(*capacity * 2, 2);
    void *larger = bl_arena_alloc(arena, grown, size);
    if (!larger) return NULL;
    if (items) memcpy(larger, items, *capacity * size);
    *capacity = grown;
    return larger;
}

bl_status bl_document_new(bl_document **out) {
    *out = BL_ALLOC(bl_document, 1);
    bl_listings *listings = *out ? BL_ARENA_ARRAY(&(*out)->arena, bl_listings, 1) : NULL;
    if (listings) (*out)->listings = listings;
    else bl_free(*out), *out = NULL;
    return *out ? BL_OK : BL_NO_MEMORY;
}

void bl_document_free(bl_document *document) {
    if (!document) return;
    bl_document_drop_models(document);
    bl_arena_clear(&document->listings->arena);
    bl_arena_clear(&document->arena);
    bl_free(document);
}

bl_status bl_node_new(bl_node **out, bl_document *document, bl_tag tag, const char *type, const char *id,
                      bl_place place) {
    *out = NULL;
    bl_arena *arena = &document->arena;
    __typeof__(document->nodes) nodes = document->nodes;
    BL_TRY(own_text(arena, &type));
    BL_TRY(own_text(arena, &id));
    BL_TRY(own_place(arena, &place, nodes.count ? nodes.items[nodes.count - 1] : NULL));
    if (nodes.count == nodes.capacity)
        nodes.items = doubled(arena, nodes.items, &nodes.capacity, sizeof(bl_node *));
    bl_node *node = BL_ARENA_ARRAY(arena, bl_node, 1);
    if (!node || !nodes.items) return BL_NO_MEMORY;
    *node = (bl_node){.tag = tag, .index = nodes.count, .type = type, .id = id, .place = place};
    *out = nodes.items[nodes.count++] = node;
    document->nodes = nodes;
    return BL_OK;
}

/* The slot that holds 1 + the position of the property `name`, or else the empty one where it would go.
 * There are twice as many slots as there is room for properties. The hash is FNV-1a. */
static uint32_t *find_slot(const bl_node *node, const char *name) {
    uint32_t hash = 2166136261U, mask = node->properties.capacity * 2 - 1;
    for (const char *c = name; *c; c++) hash = (hash ^ (uint8_t)*c) * 16777619U;
    for (;; hash++) {
        uint32_t *slot = &node->slots[hash & mask];
        if (!*slot || !strcmp(node->properties.items[*slot - 1].name, name)) return slot;
    }
}

static void fill_slots(bl_node *node) {
    if (!node->slots) return;
    memset(node->slots, 0, sizeof *node->slots * 2 * node->properties.capacity);
    for (uint32_t i = 0; i < node->properties.count; i++)
        *find_slot(node, node->properties.items[i].name) = i + 1;
}

bl_property *bl_node_find(const bl_node *node, const char *name) {
    if (node->slots) {
        uint32_t slot = *find_slot(node, name);
        return slot ? &node->properties.items[slot - 1] : NULL;
    }
    for (uint32_t i = 0; i < node->properties.count; i++)
        if (!strcmp(node->properties.items[i].name, name)) return &node->properties.items[i];
    return NULL;
}

static bl_status make_room(bl_arena *arena, bl_node *node) {
    uint32_t capacity = node->properties.capacity, *slots = NULL;
    if (node->properties.count < capacity) return BL_OK;
    bl_property *items = doubled(arena, node->properties.items, &capacity, sizeof *items);
    if (!items) return BL_NO_MEMORY;
    if (capacity > LONGEST_SCAN && !(slots = BL_ARENA_ARRAY(arena, uint32_t, (size_t)2 * capacity)))
        return BL_NO_MEMORY;
    node->properties.items = items;
    node->properties.capacity = capacity;
    node->slots = slots;
    fill_slots(node);
    return BL_OK;
}

bl_status bl_node_add(bl_document *document, bl_node *node, const bl_property *property) {
    bl_property added = *property;
    char generated[32];
    if (!added.name) {
        snprintf(generated, sizeof generated, "_arg_%u", node->unnamed_count);
        added.name = generated;
        added.unnamed = true;
    }
    if (bl_node_find(node, added.name))
        return bl_fail_at(BL_INVALID, added.place, "the property \"%s\" is given twice", added.name);
    BL_TRY(own_property(&document->arena, &added, node));
    BL_TRY(make_room(&document->arena, node));
    node->properties.items[node->properties.count++] = added;
    if (node->slots) *find_slot(node, added.name) = node->properties.count;
    node->unnamed_count += !property->name;
    return BL_OK;
}

bl_status bl_node_set(bl_document *document, bl_node *node, const bl_property *property) {
    bl_property *old = property->name ? bl_node_find(node, property->name) : NULL, fresh = *property;
    if (!old) return bl_node_add(document, node, property);
    BL_TRY(own_property(&document->arena, &fresh, node));
    fresh.unnamed = old->unnamed;
    *old = fresh;
    return BL_OK;
}

void bl_node_remove(bl_node *node, const char *name) {
    bl_property *gone = bl_node_find(node, name);
    if (!gone) return;
    size_t after = (size_t)(node->properties.items + --node->properties.count - gone);
    memmove(gone, gone + 1, after * sizeof *gone);
    fill_slots(node);
}

bl_status bl_document_add_folder(bl_document *document, const char *folder, bool first) {
    char absolute[PATH_MAX]; /* the working folder may change before the document is saved */
    if (realpath(folder, absolute)) folder = absolute;
    BL_TRY(own_text(&document->arena, &folder));
    __typeof__(document->folders) list = document->folders;
    if (list.count == list.capacity)
        list.items = doubled(&document->arena, list.items, &list.capacity, sizeof folder);
    if (!list.items) return BL_NO_MEMORY;
    if (first) memmove(list.items + 1, list.items, list.count * sizeof folder);
    list.items[first ? 0 : list.count] = folder;
    list.count++;
    document->folders = list;
    return BL_OK;
}

static bl_status copy_contents(bl_document *copy, const bl_document *document) {
    for (uint32_t i = 0; i < document->folders.count; i++)
        BL_TRY(bl_document_add_folder(copy, document->folders.items[i], false));
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        bl_node *node = document->nodes.items[i], *twin = NULL;
        BL_TRY(bl_node_new(&twin, copy, node->tag, node->type, node->id, node->place));
        twin->unnamed_count = node->unnamed_count;
        if (node == document->root) copy->root = twin;
    }
    for (uint32_t i = 0; i < copy->nodes.count; i++) {
        const bl_node *node = document->nodes.items[i];
        for (uint32_t j = 0; j < node->properties.count; j++) {
            bl_property property = node->properties.items[j];
            if (property.kind == BL_PROPERTY_NODE) property.node = copy->nodes.items[property.node->index];
            BL_TRY(bl_node_add(copy, copy->nodes.items[i], &property));
        }
    }
    return BL_OK;
}

bl_status bl_document_copy(bl_document **out, const bl_document *document) {
    BL_TRY(bl_document_new(out));
    bl_status status = copy_contents(*out, document);
    if (status == BL_OK) return BL_OK;
    bl_document_free(*out);
    *out = NULL;
    return status;
}

enum { UNSEEN = 0, OPEN = UINT8_MAX };

/* Sets heights[node->index] to the length of the longest chain that starts at `node`. */
static bl_status measure(uint8_t *heights, const bl_node *node, uint32_t depth) {
    uint8_t below = 0;
    heights[node->index] = OPEN;
    for (uint32_t i = 0; i < node->properties.count; i++) {
        const bl_property *p = &node->properties.items[i];
        if (p->kind != BL_PROPERTY_NODE) continue;
        const uint8_t *height = &heights[p->node->index];
        if (*height == OPEN)
            return bl_fail_at(BL_INVALID, p->place, "circular reference: \"%s\" would contain itself",
                              p->node->id ? p->node->id : p->node->type);
        if (depth + BL_MAX(*height, 1) > BL_MAX_NODE_DEPTH)
            return bl_fail_at(BL_INVALID, p->place, "objects are nested more than %d deep",
                              BL_MAX_NODE_DEPTH);
        if (*height == UNSEEN) BL_TRY(measure(heights, p->node, depth + 1));
        below = BL_MAX(below, *height);
    }
    heights[node->index] = below + 1;
    return BL_OK;
}

bl_status bl_document_check(const bl_document *document) {
    if (!document->root) return bl_fail(BL_INVALID, "the description has no root");
    uint8_t *heights = BL_ALLOC(uint8_t, document->nodes.count);
    bl_status status = heights ? measure(heights, document->root, 1) : BL_NO_MEMORY;
    bl_free(heights);
    return status;
}
