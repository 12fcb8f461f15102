/* Finding each object's class, and which of its parameters need gradients. */
#include "render/bake/baker.h"

#include <backlight/array_grad.h>
#include <string.h>

/* --- Gradients --- */

static const char *key_of(bl_baker *k, const bl_object *object, uint32_t field) {
    const char *key = object->slots[field].key;
    if (key) return bl_arena_format(k->arena, "%s", key);
    return bl_arena_format(k->arena, "the %s of a %s", object->plugin->fields[field].name,
                           object->plugin->name);
}

static void add_input(bl_baker *k, bl_member *member, uint32_t f, bl_array *source) {
    const bl_object *object = member->acting;
    const bl_field *field = &object->plugin->fields[f];
    bl_input input = {.key = key_of(k, object, f),
                      .refusal = field->in_methods && !k->recipe->in_picture ? NULL : field->refusal,
                      .count = field->type == BL_FIELD_ARRAY ? object->slots[f].count : field->words,
                      .object = object,
                      .field = field,
                      .moves = field->moves,
                      .root = k->root,
                      .source = bl_baker_hold(k, source)};
    if (!member->inputs) member->inputs = BL_NEW(k->arena, uint32_t, object->plugin->field_count);
    if (member->inputs[f]) bl_throw(BL_INVALID, "the gradient of %s is asked for twice", input.key);
    BL_APPEND(k->arena, k->out->inputs, input);
    if (!input.refusal) member->inputs[f] = k->out->inputs.count;
}

void bl_want_gradient(bl_baker *k, bl_wanted wanted) {
    add_input(k, bl_member_of(k, wanted.object), wanted.field, NULL);
}

static void find_attached(bl_baker *k, bl_member *member) {
    for (uint32_t f = 0; f < member->acting->plugin->field_count; f++) {
        bl_array *source = member->acting->slots[f].source;
        if (member->acting->plugin->fields[f].only_in_methods && k->recipe->given[BL_KIND_integrator])
            continue;
        if (source && bl_grad_enabled(source)) add_input(k, member, f, source);
    }
}

/* Hands what a hook has said of a child down to its inputs. */
static void mark_below(bl_baker *k, const bl_object *object, const bl_slot *said) {
    const bl_member *member = bl_member_of(k, object);
    for (uint32_t f = 0; f < member->acting->plugin->field_count; f++) {
        if (member->acting->slots[f].child) mark_below(k, member->acting->slots[f].child, said);
        if (!member->inputs || !member->inputs[f]) continue;
        bl_input *input = &k->out->inputs.items[member->inputs[f] - 1];
        if (said->refusal && k->recipe->in_picture) input->refusal = said->refusal;
        if (said->steers) input->moves = BL_MAX(input->moves, BL_MOVES_SHADING);
    }
}

/* --- Classes --- */

/* Gives how many words the child adds. */
static uint32_t describe_child(bl_baker *k, bl_word *words, const bl_object *child, uint32_t offset) {
    words[0] = (bl_word){.source = BL_WORD_CONSTANT, .value = BL_NONE};
    words[1] = (bl_word){.source = BL_WORD_CONSTANT};
    if (!child) return 0;
    bl_member *member = bl_member_of(k, child);
    uint32_t size = bl_class_of(k, member)->size;
    words[0].value = BL_CHILD_KEY | (member->class - 1);
    words[1] = (bl_word){.source = BL_WORD_OFFSET, .value = offset};
    return size;
}

static bl_class describe(bl_baker *k, const bl_member *member) {
    const bl_object *object = member->acting;
    const bl_plugin *plugin = object->plugin;
    bl_class described = {.plugin = plugin,
                          .words = BL_NEW(k->arena, bl_word, plugin->words),
                          .size = bl_baked_words(plugin, k->out->facts.variant.colour),
                          .given = member->object == k->recipe->given[plugin->kind]};
    for (uint32_t f = 0; f < plugin->field_count; f++) {
        const bl_field *field = &plugin->fields[f];
        bl_word *at = described.words + field->offset;
        bool active = member->inputs && member->inputs[f];
        if (bl_field_is_child(field)) {
            described.size += describe_child(k, at, object->slots[f].child, described.size);
            const bl_slot *slot = &object->slots[f];
            if (slot->child && (slot->refusal || slot->steers)) mark_below(k, slot->child, slot);
        } else if (field->type == BL_FIELD_ARRAY) {
            at[1] = (bl_word){.source = BL_WORD_CONSTANT, .value = active ? BL_FORM_ACTIVE : 0};
        } else if (field->role & BL_FIXED) {
            const uint32_t *values = (const uint32_t *)object->record + field->offset;
            for (uint32_t i = 0; i < field->words; i++)
                at[i] = (bl_word){.source = BL_WORD_CONSTANT, .value = values[i]};
        } else if (active) {
            for (uint32_t i = 0; i < field->words; i++) at[i].source = BL_WORD_ACTIVE;
        }
    }
    return described;
}

static bool has_same_methods(const bl_plugin *a, const bl_plugin *b) {
    return a->kind == b->kind && (a->ir == b->ir || strcmp(a->ir, b->ir) == 0);
}

static bool is_same(const bl_class *a, const bl_class *b) {
    return !a->given && !b->given && a->plugin->words == b->plugin->words &&
           memcmp(a->words, b->words, a->plugin->words * sizeof(bl_word)) == 0 &&
           has_same_methods(a->plugin, b->plugin);
}

static void classify(bl_baker *k, bl_member *member) {
    bl_classes *classes = &k->out->classes;
    if (member->object->foreign) member->acting = bl_stand_in(k, member->object);
    if (k->recipe->attached) find_attached(k, member);
    bl_class described = describe(k, member);
    uint32_t id = 0;
    while (id < classes->list.count && !is_same(&classes->list.items[id], &described)) id++;
    if (id == classes->list.count) BL_APPEND(k->arena, classes->list, described);
    member->class = id + 1;
    BL_APPEND(k->arena, k->classified, member);
    k->finds_shapes |= described.plugin->finds_shapes;
    if (described.plugin->kind == BL_KIND_bsdf)
        k->out->facts.needs_tangents |=
            member->object->foreign || member->object->flags & BL_LOBE_ANISOTROPIC;
}

bl_class *bl_class_of(bl_baker *k, bl_member *member) {
    if (!member->class) classify(k, member);
    return &k->out->classes.list.items[member->class - 1];
}
