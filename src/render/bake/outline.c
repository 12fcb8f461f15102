/* A bake's structure in words, from which a profile tells why new code was needed. */
#include "render/bake/bake.h"

#include <string.h>

/* Outlines are compared line by line, so that of a scene with thousands of parameters is cut short. */
enum { MOST_INPUTS = 64 };

static void write_switch(bl_text *out, const bl_field *field, uint32_t value) {
    float real;
    memcpy(&real, &value, sizeof real);
    const char *const *choice = field->choices;
    for (uint32_t i = 0; choice && *choice && i < value; i++) choice++;
    if (choice && *choice) bl_text_printf(out, ", %s %s", field->name, *choice);
    else if (field->type == BL_FIELD_FLOAT) bl_text_printf(out, ", %s %g", field->name, (double)real);
    else bl_text_printf(out, ", %s %d", field->name, (int32_t)value);
}

static void write_class(bl_text *out, const bl_classes *classes, const bl_class *of) {
    const bl_plugin *plugin = of->plugin;
    bl_text_printf(out, "%s%s %s", of->root_count > 1 ? "several of " : "", bl_kind_name(plugin->kind),
                   plugin->name);
    for (const bl_field *field = plugin->fields; field < plugin->fields + plugin->field_count; field++) {
        uint32_t value = of->words[field->offset].value;
        if (bl_field_is_child(field)) {
            if (value == BL_NONE) continue;
            bl_text_printf(out, ", %s %s", field->name,
                           classes->list.items[value ^ BL_CHILD_KEY].plugin->name);
        } else if (field->role & BL_FIXED && field->type != BL_FIELD_ARRAY && value) {
            write_switch(out, field, value);
        }
    }
    bl_text_printf(out, "\n");
}

static void write_facts(bl_text *out, bl_facts facts) {
    const struct {
        bool holds;
        const char *trait;
    } traits[] = {
        {facts.variant.polarised, "polarisation"},
        {facts.variant.wide, "double precision"},
        {facts.on_card, "the card"},
        {!facts.small, "enough primitives for a tree"},
        {facts.light_count == 0, "no light"},
        {facts.light_count > 1, "several lights"},
        {facts.has_environment, "an environment"},
        {facts.has_instances, "instances"},
        {facts.has_media, "media"},
        {facts.needs_tangents, "a BSDF that needs tangents"},
        {facts.moves, "a gradient that moves paths"},
    };
    for (size_t i = 0; i < BL_COUNT(traits); i++)
        if (traits[i].holds) bl_text_printf(out, "%s\n", traits[i].trait);
    bl_text_printf(out, "%s colour\na film with the channels %#x\n", bl_colour_name(facts.variant.colour),
                   facts.values);
    if (facts.footprint) bl_text_printf(out, "a filter %u pixels wide\n", facts.footprint);
}

void bl_baked_write_outline(bl_text *out, const bl_baked *baked, bl_facts facts) {
    for (uint32_t i = 0; i < baked->classes.list.count; i++)
        write_class(out, &baked->classes, &baked->classes.list.items[i]);
    for (uint32_t i = 0; i < BL_MIN(baked->inputs.count, MOST_INPUTS); i++)
        bl_text_printf(out, "the gradient of %s\n", baked->inputs.items[i].key);
    write_facts(out, facts);
}
