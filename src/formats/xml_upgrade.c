/* Scenes written for Mitsuba 0.5 and 0.6. */
#include "formats/xml_reader.h"

#include "formats/number.h"

#include <string.h>

static bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/* "maxDepth" becomes "max_depth", and "intIOR" "int_ior". */
const char *bl_xml_upgrade_name(bl_xml_reader *r, const bl_node *node, const char *name) {
    if (!strcmp(node->type, "diffuse") && !strcmp(name, "diffuseReflectance")) return "reflectance";
    char *upgraded = BL_NEW(&r->scratch, char, 2 * strlen(name) + 1), *at = upgraded;
    while (*name) {
        *at++ = *name++;
        if (!is_lower(name[-1]) || !is_upper(*name)) continue;
        *at++ = '_';
        while (is_upper(*name)) *at++ = (char)(*name++ - 'A' + 'a');
    }
    return upgraded;
}

static void set_attributes(bl_xml_reader *r, bl_xml_element *e, bl_xml_attribute a, bl_xml_attribute b) {
    e->attributes = BL_NEW(&r->scratch, bl_xml_attribute, e->attribute_count = 2);
    e->attributes[0] = a, e->attributes[1] = b;
}

/* <blackbody temperature="5000K"/> becomes the texture of that name. */
static void upgrade_blackbody(bl_xml_reader *r, bl_xml_element *e) {
    BL_XML_ALLOW(e, "name", "temperature", "scale");
    bl_xml_expect_leaf(e);
    const char *given = bl_xml_need(e, "temperature"), *scale = bl_xml_get(e, "scale");
    double factor = 0;
    if (scale && (!bl_scan_double(&factor, scale) || factor != 1))
        bl_throw_at(BL_UNSUPPORTED, e->place, "the \"scale\" of <blackbody> is not supported; use an <rgb>");
    int digits = (int)strlen(given);
    if (digits && (given[digits - 1] | 32) == 'k') digits--;
    e->child = BL_NEW(&r->scratch, bl_xml_element, 1);
    *e->child = (bl_xml_element){.name = "float", .place = e->place};
    set_attributes(r, e->child, (bl_xml_attribute){"name", "temperature"},
                   (bl_xml_attribute){"value", bl_arena_format(&r->scratch, "%.*s", digits, given)});
    set_attributes(r, e, (bl_xml_attribute){"name", bl_xml_need(e, "name")},
                   (bl_xml_attribute){"type", "blackbody"});
    e->name = "texture";
}

/* A colour's `intent` now follows from where it stands. */
void bl_xml_upgrade_element(bl_xml_reader *r, bl_xml_element *e) {
    if (!strcmp(e->name, "blackbody")) upgrade_blackbody(r, e);
    if (!strcmp(e->name, "animation")) bl_throw_at(BL_UNSUPPORTED, e->place, "<animation> is not supported");
    bool colour = !strcmp(e->name, "rgb") || !strcmp(e->name, "srgb") || !strcmp(e->name, "spectrum");
    for (size_t i = e->attribute_count; colour && i--;)
        if (!strcmp(e->attributes[i].name, "intent")) e->attributes[i] = e->attributes[--e->attribute_count];
}

/* Moves the number `name`, if there is one, out of the node. */
static bool take_number(double *out, bl_node *node, const char *name) {
    const bl_property *p = bl_node_find(node, name);
    if (!p) return false;
    if (p->kind != BL_PROPERTY_FLOAT && p->kind != BL_PROPERTY_INTEGER)
        bl_throw_at(BL_INVALID, p->place, "\"%s\" must be a number", name);
    *out = p->kind == BL_PROPERTY_FLOAT ? p->number : (double)p->integer;
    bl_node_remove(node, name);
    return true;
}

static void upgrade_uv(bl_xml_reader *r, bl_node *node) {
    double offset[3] = {0}, factor[3] = {1, 1, 1};
    int taken = take_number(&offset[0], node, "uoffset") + take_number(&offset[1], node, "voffset") +
                take_number(&factor[0], node, "uscale") + take_number(&factor[1], node, "vscale");
    if (!taken) return;
    bl_matrix translate = bl_matrix_translate(offset), scale = bl_matrix_scale(factor);
    bl_property to_uv = {.name = "to_uv", .place = node->place, .kind = BL_PROPERTY_TRANSFORM};
    to_uv.transform = bl_matrix_multiply(&scale, &translate);
    bl_must(bl_node_add(r->document, node, &to_uv));
}

void bl_xml_upgrade_node(bl_xml_reader *r, bl_node *node) {
    upgrade_uv(r, node);
    bl_xml_upgrade_plugin(r, node);
}
