#include "base/profile.h"
#include "render/bake/baker.h"

#include "array/graph/graph.h"
#include "base/memory.h"
#include "plugins/directory.h"
#include "plugins/remainders.h"
#include "render/bake/motion.h"
#include "render/scene/geometry.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* --- Roots --- */

void bl_add_root(bl_baker *k, const bl_object *object) {
    if (!object) return;
    bl_member *member = bl_member_of(k, object);
    if (member->is_root) return;
    k->root = object->plugin->kind;
    bl_class *of = bl_class_of(k, member);
    bl_classes *classes = &k->out->classes;
    member->is_root = true;
    BL_APPEND(k->arena, k->roots, member);
    if (of->root_count++ == 0) {
        of->root_key = classes->roots[object->plugin->kind].count;
        BL_APPEND(k->arena, classes->roots[object->plugin->kind], member->class - 1);
    }
    for (uint32_t i = 0; object->plugin->finds_members && i < object->member_count; i++)
        bl_add_root(k, object->members[i]);
}

typedef struct listing {
    bl_baker *k;
    bl_object **objects;
    size_t count, held;
} listing;

static void hold_objects(void *argument) {
    listing *l = argument;
    for (; l->held < l->count; l->held++)
        BL_APPEND(l->k->arena, l->k->out->held_objects, l->objects[l->held]);
}

static void add_published(bl_baker *k, bl_kind kind) {
    listing l = {.k = k};
    uint32_t first = k->out->held_objects.count;
    bl_must(bl_directory_list(&l.objects, &l.count, kind));
    bl_status status = bl_protect(hold_objects, &l);
    for (size_t i = l.held; i < l.count; i++) bl_object_release(l.objects[i]);
    bl_free((void *)l.objects);
    bl_must(status);
    for (size_t i = 0; i < l.count; i++) {
        const bl_object *object = k->out->held_objects.items[first + i];
        if (!bl_colour_misfit(object, k->out->facts.variant.colour)) bl_add_root(k, object);
    }
}

static void add_roots(bl_baker *k) {
    const bl_bake_plan *recipe = k->recipe;
    for (bl_kind kind = 0; kind < BL_KIND_COUNT; kind++) {
        bl_need_colour(recipe->given[kind], k->out->facts.variant.colour);
        bl_add_root(k, recipe->given[kind]);
    }
    if (recipe->scene) bl_add_scene_roots(k, recipe->parts);
    bl_add_media(k);
    for (bl_kind kind = 0; kind < BL_KIND_COUNT; kind++)
        if (recipe->published >> kind & 1) add_published(k, kind);
    uint32_t present = recipe->published | (recipe->scene ? recipe->parts : 0);
    if (k->finds_shapes && !(present & BL_KIND_BIT(shape))) {
        if (recipe->scene) bl_add_scene_roots(k, BL_KIND_BIT(shape));
        else add_published(k, BL_KIND_shape);
        present |= BL_KIND_BIT(shape);
    }
    k->out->classes.left_out = recipe->scene ? BL_WHOLE_SCENE & ~present : 0;
}

/* The roots that are alone in their class come first, so that their indices follow from the structure. */
static uint32_t place_roots(bl_baker *k) {
    uint64_t size = 0;
    for (int alone = 1; alone >= 0; alone--)
        for (uint32_t i = 0; i < k->roots.count; i++) {
            bl_class *of = bl_class_of(k, k->roots.items[i]);
            if ((of->root_count == 1) != alone) continue;
            k->roots.items[i]->index = (uint32_t)size;
            if (alone) of->index = (uint32_t)size;
            size += of->size;
        }
    if (size > INT32_MAX / 4) bl_throw(BL_UNSUPPORTED, "the scene's objects take more than 2 GiB");
    return (uint32_t)size;
}

bl_uint2 bl_root_reference(bl_baker *k, const bl_object *object) {
    bl_member *member = object ? bl_member_of(k, object) : NULL;
    if (!member || !member->is_root) return (bl_uint2){BL_NONE, 0};
    return (bl_uint2){bl_class_of(k, member)->root_key, member->index};
}

static void write_directories(bl_baker *k) {
    uint32_t sizes[BL_KIND_COUNT] = {0};
    bl_directory_row *rows[BL_KIND_COUNT];
    for (uint32_t i = 0; i < k->roots.count; i++) {
        const bl_object *object = k->roots.items[i]->object;
        sizes[object->plugin->kind] = BL_MAX(sizes[object->plugin->kind], bl_id_row(object->id) + 1);
    }
    for (bl_kind kind = 0; kind < BL_KIND_COUNT; kind++)
        rows[kind] =
            bl_baker_add_table(k, BL_HANDLE_DIRECTORIES + kind, sizes[kind], sizeof(bl_directory_row));
    for (uint32_t i = 0; i < k->roots.count; i++) {
        const bl_object *object = k->roots.items[i]->object;
        bl_uint2 reference = bl_root_reference(k, object);
        rows[object->plugin->kind][bl_id_row(object->id)] =
            (bl_directory_row){object->id, reference.x, reference.y};
    }
}

/* --- Records --- */

static void copy_record(bl_baker *k, bl_member *member) {
    const bl_object *object = member->acting;
    size_t words = object->plugin->words;
    member->words = BL_NEW(k->arena, uint32_t, words);
    if (words) memcpy(member->words, object->record, words * sizeof(uint32_t));
    for (uint32_t f = 0; f < object->plugin->field_count; f++)
        if (object->plugin->fields[f].type == BL_FIELD_ARRAY && object->slots[f].count > INT32_MAX / 4)
            bl_throw_at(BL_UNSUPPORTED, object->place, "this %s holds an array of more than 2 GiB",
                        object->plugin->name);
}

/* Each array is followed by its shadow. */
static void add_arrays(bl_baker *k, const bl_member *member) {
    const bl_object *object = member->acting;
    for (uint32_t f = 0; f < object->plugin->field_count; f++) {
        const bl_field *field = &object->plugin->fields[f];
        if (field->type != BL_FIELD_ARRAY) continue;
        const bl_slot *slot = &object->slots[f];
        bl_array *array = k->out->facts.on_card && field->role & BL_HOST ? NULL : slot->array;
        uint32_t handle = member->words[field->offset] = bl_baker_add_handle(k, array, slot->data);
        bl_baker_add_handle(k, NULL, NULL);
        if (member->inputs && member->inputs[f])
            BL_APPEND(k->arena, k->out->sites, (bl_site){handle, 0, slot->count, member->inputs[f] - 1});
    }
}

static void copy_members(void *argument) {
    bl_baker *k = argument;
    for (uint32_t i = 0; i < k->classified.count; i++) copy_record(k, k->classified.items[i]);
    if (k->recipe->for_arrays) bl_plan_pools(k);
    else
        for (uint32_t i = 0; i < k->classified.count; i++) add_arrays(k, k->classified.items[i]);
}

/* Under the lock with which another thread's bake may be giving a mesh its edges. */
static void take_snapshot(bl_baker *k) {
    bl_graph_lock();
    bl_status status = bl_protect(copy_members, k);
    bl_graph_unlock();
    bl_must(status);
}

static void write_record(bl_baker *k, uint32_t *records, bl_member *member, uint32_t index) {
    const bl_object *object = member->acting;
    const bl_word *words = bl_class_of(k, member)->words;
    size_t bytes = bl_baked_words(object->plugin, k->out->facts.variant.colour) * sizeof(uint32_t);
    memcpy(records + index, member->words, bytes);
    if (k->out->facts.variant.wide && object == member->object)
        memcpy((char *)(records + index) + k->out->table.items[BL_HANDLE_RECORDS].size / 2,
               bl_remainders(object), bytes);
    for (uint32_t f = 0; f < object->plugin->field_count; f++) {
        const bl_field *field = &object->plugin->fields[f];
        const bl_word *first = &words[field->offset];
        if (bl_field_is_child(field) && object->slots[f].child)
            write_record(k, records, bl_member_of(k, object->slots[f].child), index + first[1].value);
        else if (first->source == BL_WORD_ACTIVE)
            BL_APPEND(
                k->arena, k->out->sites,
                (bl_site){BL_HANDLE_RECORDS, index + field->offset, field->words, member->inputs[f] - 1});
    }
}

/* A picture's attached inputs are refused only once their derivative is wanted. */
static void check_inputs(bl_baker *k) {
    for (uint32_t i = 0; i < k->out->inputs.count; i++) {
        const bl_input *input = &k->out->inputs.items[i];
        if (input->refusal && (k->recipe->for_arrays || !input->source))
            bl_throw(BL_UNSUPPORTED, "%s has no gradient: %s", input->key, input->refusal);
        k->out->facts.differentiates |= !input->refusal;
    }
}

static void bake(void *argument) {
    bl_baker *k = argument;
    const bl_bake_plan *recipe = k->recipe;
    k->out->facts = (bl_facts){.variant = recipe->scene ? recipe->scene->variant : recipe->variant,
                               .inline_rays = recipe->for_arrays || recipe->inline_rays,
                               .on_card = recipe->device == BL_DEVICE_CUDA,
                               .needs_tangents = recipe->for_arrays};
    for (int i = 0; i < BL_HANDLE_ARRAYS; i++) bl_baker_add_handle(k, NULL, NULL);
    for (size_t i = 0; i < recipe->wanted_count; i++) bl_want_gradient(k, recipe->wanted[i]);
    add_roots(k);
    if (recipe->edges) bl_list_edged(k);
    bl_settle_polarisation(k);
    take_snapshot(k);
    size_t halves = k->out->facts.variant.wide ? 2 : 1; /* the second has the remainders */
    uint32_t *records = bl_baker_add_table(k, BL_HANDLE_RECORDS, place_roots(k) * halves, sizeof(uint32_t));
    for (uint32_t i = 0; i < k->roots.count; i++)
        write_record(k, records, k->roots.items[i], k->roots.items[i]->index);
    write_directories(k);
    bl_write_scene_tables(k);
    bl_write_boundaries(k);
    bl_check_motion(k);
    check_inputs(k);
    if (!recipe->for_arrays) bl_place_tables(k);
}

bl_status bl_bake(bl_baked *out, const bl_bake_plan *recipe) {
    *out = (bl_baked){0};
    bl_timer timer = bl_timer_start();
    bl_status status = bl_protect(bake, &(bl_baker){.out = out, .arena = &out->arena, .recipe = recipe});
    bl_profile_note(timer, "scene", "snapshot", 0);
    return status;
}

void bl_baked_clear(bl_baked *baked) {
    for (uint32_t i = 0; i < baked->held_arrays.count; i++) bl_array_release(baked->held_arrays.items[i]);
    for (uint32_t i = 0; i < baked->held_objects.count; i++) bl_object_release(baked->held_objects.items[i]);
    bl_geometry_release(baked->geometry);
    bl_arena_clear(&baked->arena);
    *baked = (bl_baked){0};
}

static XXH128_hash_t digest_of(const bl_plugin *plugin) {
    _Atomic uint64_t *kept = plugin->digest;
    if (kept && kept[1]) return (XXH128_hash_t){kept[0], kept[1]};
    XXH128_hash_t digest = XXH3_128bits(plugin->ir, strlen(plugin->ir));
    if (kept) kept[0] = digest.low64, kept[1] = digest.high64;
    return digest;
}

void bl_baked_write_key(bl_text *key, const bl_baked *baked, bl_facts facts) {
    bl_text_append(key, &facts, sizeof facts);
    bl_text_printf(key, "%u", baked->classes.left_out);
    for (uint32_t i = 0; i < baked->classes.list.count; i++) {
        const bl_class *of = &baked->classes.list.items[i];
        XXH128_hash_t methods = digest_of(of->plugin);
        bl_text_printf(key, ";%s %d %u %u %u %u;", bl_kind_name(of->plugin->kind), of->given,
                       BL_MIN(of->root_count, 2), of->root_key, of->index, of->plugin->words);
        bl_text_append(key, &methods, sizeof methods);
        bl_text_append(key, of->words, of->plugin->words * sizeof(bl_word));
    }
}
