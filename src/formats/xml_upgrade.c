/* Scenes written for Mitsuba 0.5 and 0.6. */
#include "formats/xml_reader.h"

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
