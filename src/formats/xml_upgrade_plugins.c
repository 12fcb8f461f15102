/* The plugins of Mitsuba 0.5 and 0.6 that version 3 dropped or changed. What only looks alike gets a warning.
 */
#include "formats/xml_reader.h"

#include <math.h>
#include <string.h>

#define WARN(place, format, ...) \
    bl_log(BL_LOG_WARNING, "%s:%u: " format, (place).file, (place).line, __VA_ARGS__)

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

static void set(bl_xml_reader *r, bl_node *node, bl_property p) {
    p.place = node->place;
    bl_must(bl_node_set(r->document, node, &p));
}

/* Leaves only those properties. References are named, and are linked later. */
static void keep_only(bl_node *node, const char *names) {
    for (uint32_t i = node->properties.count; i--;) {
        const bl_property *p = &node->properties.items[i];
        if (p->kind != BL_PROPERTY_NODE && !has_word(names, p->name)) bl_node_remove(node, p->name);
    }
}

static void replace_type(bl_node *node) {
    static const struct {
        bl_tag tag;
        const char *old, *now, *kept;
    } types[] = {
        {BL_TAG_SAMPLER, "halton hammersley sobol", "ldsampler", "sample_count"},
        {BL_TAG_INTEGRATOR, "bdpt erpt mlt photonmapper ppm pssmlt sppm vpl", "path",
         "max_depth rr_depth hide_emitters"},
        {BL_TAG_INTEGRATOR, "volpath_simple", "volpath", "max_depth rr_depth hide_emitters"},
        {BL_TAG_BSDF, "roughdiffuse", "diffuse", "reflectance"},
    };
    for (size_t i = 0; i < BL_COUNT(types); i++) {
        if (types[i].tag != node->tag || !has_word(types[i].old, node->type)) continue;
        WARN(node->place, "\"%s\" stands in for the %s \"%s\"", types[i].now, bl_tag_name(node->tag),
             node->type);
        node->type = types[i].now;
        keep_only(node, types[i].kept);
    }
    if (node->tag == BL_TAG_BSDF && !strcmp(node->type, "bump")) node->type = "bumpmap";
    /* The output's name chooses the encoding. */
    if (node->tag == BL_TAG_FILM && has_word("ldrfilm tiledhdrfilm", node->type)) node->type = "hdrfilm";
}

/* Those of the first list change no picture, and those of the second only if they are on, or not as usual. */
static void drop_properties(bl_node *node) {
    static const char *const dropped[BL_TAG_COUNT][2] = {
        [BL_TAG_INTEGRATOR] = {"", "strict_normals"},
        [BL_TAG_SAMPLER] = {"dimension", ""},
        [BL_TAG_FILM] = {"attach_log file_format", "banner burn exposure gamma key tonemap_method"},
        [BL_TAG_TEXTURE] = {"cache max_anisotropy", "gamma"},
        [BL_TAG_EMITTER] = {"cache", "gamma"},
        [BL_TAG_SHAPE] = {"collapse", "max_smooth_angle"},
    };
    for (uint32_t i = node->properties.count; dropped[node->tag][0] && i--;) {
        const bl_property *p = &node->properties.items[i];
        bool matters = has_word(dropped[node->tag][1], p->name),
             usual = p->kind == BL_PROPERTY_BOOLEAN && !p->boolean;
        if (p->kind == BL_PROPERTY_FLOAT) usual = p->number == (strcmp(p->name, "gamma") ? 0 : -1);
        if (p->kind == BL_PROPERTY_STRING) usual = !strcmp(p->string, "gamma");
        if (p->kind == BL_PROPERTY_NODE || !(matters || has_word(dropped[node->tag][0], p->name))) continue;
        if (matters && !usual) WARN(p->place, "\"%s\" has no effect", p->name);
        bl_node_remove(node, p->name);
    }
}

static void replace_choice(bl_node *node, const char *name, const char *old, const char *now, bool same) {
    bl_property *p = bl_node_find(node, name);
    if (!p || p->kind != BL_PROPERTY_STRING || !has_word(old, p->string)) return;
    if (!same) WARN(p->place, "\"%s\" stands in for \"%s\"", now, p->string);
    p->string = now;
}

static void rename_value(bl_xml_reader *r, bl_node *node, const char *old, const char *now) {
    const bl_property *found = bl_node_find(node, old);
    if (!found || found->kind == BL_PROPERTY_NODE) return;
    bl_property p = *found;
    bl_node_remove(node, old);
    p.name = now;
    bl_must(bl_node_add(r->document, node, &p));
}

static void upgrade_bitmap(bl_xml_reader *r, bl_node *node) {
    const bl_property *gamma = bl_node_find(node, "gamma");
    if (gamma && gamma->kind == BL_PROPERTY_FLOAT && gamma->number == 1) {
        bl_node_remove(node, "gamma");
        set(r, node, (bl_property){"raw", .kind = BL_PROPERTY_BOOLEAN, .boolean = true});
    }
    replace_choice(node, "filter_type", "ewa trilinear", "bilinear",
                   true); /* the pixel's samples do the filtering */
    const bl_property *u = bl_node_find(node, "wrap_mode_u"), *v = bl_node_find(node, "wrap_mode_v");
    if (!u || !v || u->kind != BL_PROPERTY_STRING || v->kind != u->kind || strcmp(u->string, v->string) != 0)
        return;
    bl_node_remove(node, "wrap_mode_v");
    rename_value(r, node, "wrap_mode_u", "wrap_mode");
}

/* A metal's index was relative to what lies outside it, which was air unless the scene said otherwise. */
static void upgrade_metal(bl_node *node) {
    const bl_property *outside = bl_node_find(node, "ext_eta");
    if (!outside || outside->kind == BL_PROPERTY_NODE) return;
    bool air = outside->kind == BL_PROPERTY_STRING
                   ? has_word("air vacuum", outside->string)
                   : outside->kind == BL_PROPERTY_FLOAT && fabs(outside->number - 1) < 1e-3;
    if (!air) WARN(outside->place, "\"%s\" has no effect", outside->name);
    bl_node_remove(node, "ext_eta");
}

/* Walter et al. 2007 match a Phong lobe by α² = 2 / (exponent + 2). */
static void upgrade_phong(bl_xml_reader *r, bl_node *node) {
    const bl_property *exponent = bl_node_find(node, "exponent");
    if (exponent && exponent->kind != BL_PROPERTY_FLOAT) return;
    WARN(node->place, "\"roughplastic\" stands in for the bsdf \"%s\"", node->type);
    double alpha = sqrt(2 / (fmax(exponent ? exponent->number : 30, 0) + 2));
    node->type = "roughplastic";
    keep_only(node, "diffuse_reflectance");
    set(r, node, (bl_property){"alpha", .kind = BL_PROPERTY_FLOAT, .number = alpha});
}

static bool triple_of(double out[3], const bl_node *node, const char *name) {
    const bl_property *p = bl_node_find(node, name);
    if (p && p->kind == BL_PROPERTY_RGB) return memcpy(out, p->vector, sizeof p->vector);
    if (!p ||
        !(p->kind == BL_PROPERTY_FLOAT || (p->kind == BL_PROPERTY_SPECTRUM && !p->spectrum.wavelengths)))
        return false;
    out[0] = out[1] = out[2] = p->kind == BL_PROPERTY_FLOAT ? p->number : p->spectrum.values[0];
    return true;
}

static void upgrade_medium(bl_xml_reader *r, bl_node *node) {
    double a[3], s[3];
    if (!triple_of(a, node, "sigma_a") || !triple_of(s, node, "sigma_s")) return;
    double largest = fmax(fmax(a[0] + s[0], a[1] + s[1]), fmax(a[2] + s[2], 1e-30)), scale[3] = {1};
    bl_property sigma_t = {"sigma_t", .kind = BL_PROPERTY_RGB}, albedo = {"albedo", .kind = BL_PROPERTY_RGB};
    for (int k = 0; k < 3; k++)
        sigma_t.vector[k] = (a[k] + s[k]) / largest, albedo.vector[k] = s[k] / fmax(a[k] + s[k], 1e-30);
    triple_of(scale, node, "scale");
    bl_node_remove(node, "sigma_a"), bl_node_remove(node, "sigma_s");
    set(r, node, sigma_t), set(r, node, albedo);
    set(r, node, (bl_property){"scale", .kind = BL_PROPERTY_FLOAT, .number = scale[0] * largest});
}

/* A multiple of a bitmap that is written within it becomes that bitmap. */
static void upgrade_scale(bl_xml_reader *r, bl_node *node) {
    const bl_property *inner = node->properties.items;
    bl_property factor = {"factor", .kind = BL_PROPERTY_VECTOR};
    if (node->properties.count != 2 || !triple_of(factor.vector, node, "scale")) return;
    if (inner->kind != BL_PROPERTY_NODE) inner++;
    if (inner->kind != BL_PROPERTY_NODE || inner->reference || strcmp(inner->node->type, "bitmap") != 0)
        return;
    const bl_node *bitmap = inner->node;
    if (bl_node_find(bitmap, "factor")) return;
    node->type = "bitmap";
    node->properties.count = 0;
    for (uint32_t i = 0; i < bitmap->properties.count; i++)
        if (bitmap->properties.items[i].kind != BL_PROPERTY_NODE)
            bl_must(bl_node_add(r->document, node, &bitmap->properties.items[i]));
    set(r, node, factor);
}

void bl_xml_upgrade_plugin(bl_xml_reader *r, bl_node *node) {
    replace_type(node);
    if (!strcmp(node->type, "bitmap")) upgrade_bitmap(r, node);
    if (!strcmp(node->type, "scale") && node->tag == BL_TAG_TEXTURE) upgrade_scale(r, node);
    if (!strcmp(node->type, "phong")) upgrade_phong(r, node);
    if (!strcmp(node->type, "homogeneous")) upgrade_medium(r, node);
    if (!strcmp(node->type, "obj")) rename_value(r, node, "load_materials", "materials");
    if (has_word("conductor roughconductor", node->type)) upgrade_metal(node);
    if (node->tag == BL_TAG_BSDF) replace_choice(node, "distribution", "as phong", "beckmann", false);
    if (node->tag == BL_TAG_FILM)
        replace_choice(node, "pixel_format", "luminanceAlpha", "luminance_alpha", true);
    drop_properties(node);
}

void bl_xml_upgrade_any(bl_xml_reader *r, bl_node *node) {
    if (node->tag == BL_TAG_FILM) rename_value(r, node, "high_quality_edges", "sample_border");
}
