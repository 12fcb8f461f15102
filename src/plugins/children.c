/* The objects within the one being read, with Mitsuba's defaults for what a description leaves out. */
#include "plugins/reading.h"

#include "plugins/colour.h"

static bl_object *make_implied(bl_factory *f, bl_kind kind, const char *type, bl_place place,
                               bl_property *properties, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) properties[i].place = place;
    bl_node node = {
        .tag = bl_kind_tag(kind), .type = type, .place = place, .properties = {properties, count, count}};
    return bl_factory_make_with(f, bl_plugin_find(node.tag, type, place), &node, false);
}

bl_object *bl_imply_object(bl_reading *r, bl_kind kind, const char *type, bl_property *properties,
                           uint32_t count) {
    return make_implied(r->factory, kind, type, r->node->place, properties, count);
}

bl_object *bl_factory_make_default(bl_factory *f, bl_kind kind, bl_place place) {
    static const char *const types[BL_KIND_COUNT] = {[BL_KIND_bsdf] = "diffuse",
                                                     [BL_KIND_filter] = "gaussian",
                                                     [BL_KIND_integrator] = "path",
                                                     [BL_KIND_film] = "hdrfilm",
                                                     [BL_KIND_sampler] = "independent"};
    return make_implied(f, kind, types[kind], place, NULL, 0);
}

/* --- Textures from plain values --- */

static bl_object *make_grey(bl_factory *f, bl_place place, double value) {
    bl_property p = {.name = "value", .kind = BL_PROPERTY_FLOAT, .number = value};
    return make_implied(f, BL_KIND_texture, "uniform", place, &p, 1);
}

bl_object *bl_imply_number(bl_reading *r, double value) {
    return make_grey(r->factory, r->node->place, value);
}

static bl_object *make_colour(bl_factory *f, bl_place place, const bl_field *field, const double *rgb,
                              double scale) {
    if (f->variant.colour == BL_MONO)
        return make_grey(f, place,
                         scale * bl_luminance((bl_vec3){(float)rgb[0], (float)rgb[1], (float)rgb[2]}));
    bl_property p[] = {{.name = "color",
                        .kind = BL_PROPERTY_RGB,
                        .vector = {rgb[0] * scale, rgb[1] * scale, rgb[2] * scale}},
                       {.name = "unbounded", .kind = BL_PROPERTY_BOOLEAN, .boolean = field->high != 1}};
    bl_object *texture = make_implied(f, BL_KIND_texture, "srgb", place, p, BL_COUNT(p));
    if (field->emissive) bl_set_colour_use(texture, BL_AS_LIGHT);
    return texture;
}

bl_object *bl_imply_colour(bl_reading *r, bl_vec3 rgb) {
    return make_colour(r->factory, r->node->place, &(bl_field){0}, (double[]){rgb.x, rgb.y, rgb.z}, 1);
}

static bl_object *make_from_number(bl_factory *f, const bl_field *field, bl_place place, double value) {
    static const double white[3] = {1, 1, 1};
    bool coloured = field->emissive && f->variant.colour != BL_MONO;
    return coloured ? make_colour(f, place, field, white, value) : make_grey(f, place, value);
}

static bl_vec3 colour_of(bl_factory *f, const bl_spectrum_samples *s, bool reflectance) {
    float *nm = BL_NEW(f->arena, float, s->count), *values = BL_NEW(f->arena, float, s->count);
    for (uint32_t i = 0; i < s->count; i++) nm[i] = (float)s->wavelengths[i], values[i] = (float)s->values[i];
    return bl_rgb_of_samples((bl_samples){nm, values, s->count, 1}, reflectance);
}

static bl_object *make_from_samples(bl_factory *f, const bl_field *field, const bl_property *p) {
    if (f->variant.colour == BL_SPECTRAL) {
        bl_property value = {.name = "value", .kind = BL_PROPERTY_SPECTRUM, .spectrum = p->spectrum};
        bool even = bl_is_evenly_spaced(p->spectrum.wavelengths, p->spectrum.count);
        return make_implied(f, BL_KIND_texture, even ? "regular" : "irregular", p->place, &value, 1);
    }
    bl_vec3 c = colour_of(f, &p->spectrum, !field->emissive);
    if (field->high == 1) c = (bl_vec3){bl_min(c.x, 1), bl_min(c.y, 1), bl_min(c.z, 1)};
    return make_colour(f, p->place, field, (double[]){c.x, c.y, c.z}, 1);
}

static bl_object *make_from_spectrum(bl_factory *f, const bl_field *field, const bl_property *p) {
    /* Light of equal energy at each wavelength has X = Y = Z, which is pinker than sRGB's white. */
    static const double equal_energy[3] = {1.204794, 0.948292, 0.908916};
    if (p->spectrum.wavelengths) return make_from_samples(f, field, p);
    double value = p->spectrum.values[0];
    bool pink = field->emissive && f->variant.colour == BL_RGB;
    return pink ? make_colour(f, p->place, field, equal_energy, value) : make_grey(f, p->place, value);
}

static bool is_of_kind(const bl_property *p, bl_kind kind) {
    return p->kind == BL_PROPERTY_NODE && p->node->tag == bl_kind_tag(kind);
}

bl_object *bl_factory_make_texture(bl_factory *f, const bl_field *field, const bl_property *p) {
    switch (p->kind) {
    case BL_PROPERTY_INTEGER: return make_from_number(f, field, p->place, (double)p->integer);
    case BL_PROPERTY_FLOAT: return make_from_number(f, field, p->place, p->number);
    case BL_PROPERTY_RGB: return make_colour(f, p->place, field, p->vector, 1);
    case BL_PROPERTY_SPECTRUM: return make_from_spectrum(f, field, p);
    default:
        if (is_of_kind(p, BL_KIND_texture)) return bl_factory_make(f, p->node);
        bl_wrong_type(p, "<rgb>, <float>, <spectrum> or <texture>");
    }
}

/* --- Children --- */

static bl_property *next_unused(const bl_node *node, bl_kind kind, uint32_t from) {
    for (uint32_t i = from; i < node->properties.count; i++) {
        bl_property *p = &node->properties.items[i];
        if (!p->used && is_of_kind(p, kind)) return p;
    }
    return NULL;
}

bl_object *bl_ask_named_object(bl_reading *r, bl_kind kind, const char **id, const char **name) {
    bl_property *p = next_unused(r->node, kind, r->searched[kind]);
    if (!p) return NULL;
    r->searched[kind] = (uint32_t)(p - r->node->properties.items);
    p->used = true;
    if (id) *id = p->node->id;
    if (name) *name = p->name;
    return bl_factory_make(r->factory, p->node);
}

bl_object *bl_ask_object(bl_reading *r, bl_kind kind) { return bl_ask_named_object(r, kind, NULL, NULL); }

bl_kind bl_next_kind(const bl_reading *r, bl_kind one, bl_kind other) {
    const bl_property *a = next_unused(r->node, one, r->searched[one]);
    const bl_property *b = next_unused(r->node, other, r->searched[other]);
    return b && (!a || b < a) ? other : one;
}

void bl_load_children(bl_reading *r) { bl_factory_load(r->factory); }

void bl_ask_members(bl_reading *r, bl_kind kind, const char *prefix) {
    const char *id = NULL;
    for (bl_object *member; (member = bl_ask_named_object(r, kind, &id, NULL));)
        bl_adopt_member(r->object, member,
                        id ? id
                           : bl_arena_format(r->factory->arena, "%s%u", prefix, r->object->member_count));
}

void bl_adopt_child(bl_reading *r, bl_slot *slot, bl_object *child) {
    if (child) bl_object_set_child(r->object, slot, child);
}

bl_object *bl_ask_child(bl_reading *r, const bl_slot *slot, const char *name) {
    bl_kind kind = bl_child_kind(slot->field);
    const bl_property *p = bl_ask(r, name);
    if (!p) return NULL;
    if (is_of_kind(p, kind)) return bl_factory_make(r->factory, p->node);
    if (kind == BL_KIND_texture) return bl_factory_make_texture(r->factory, slot->field, p);
    if (kind != BL_KIND_volume)
        bl_wrong_type(p, bl_arena_format(r->factory->arena, "<%s>", bl_kind_name(kind)));
    bl_property value = *p;
    value.name = "value";
    return make_implied(r->factory, kind, "constvolume", p->place, &value, 1);
}

void bl_read_child(bl_reading *r, bl_slot *slot) {
    const bl_field *field = slot->field;
    bl_kind kind = bl_child_kind(field);
    bl_object *child = bl_ask_child(r, slot, bl_property_of(field));
    bool by_name = kind == BL_KIND_texture || (kind == BL_KIND_volume && !field->required);
    if (!child && !by_name) child = bl_ask_object(r, kind);
    bl_property initial = {.name = "value", .kind = BL_PROPERTY_FLOAT, .number = field->initial};
    if (child || field->optional) bl_adopt_child(r, slot, child);
    else if (field->required || (kind != BL_KIND_texture && kind != BL_KIND_volume))
        r->missing = bl_property_of(field);
    else if (field->emissive && r->factory->variant.colour == BL_SPECTRAL)
        bl_adopt_child(r, slot, make_from_number(r->factory, field, r->node->place, field->initial));
    else
        bl_adopt_child(
            r, slot,
            bl_imply_object(r, kind, kind == BL_KIND_volume ? "constvolume" : "uniform", &initial, 1));
}

/* --- Attachments --- */

/* As in Mitsuba, a lamp without a BSDF reflects nothing. */
static bl_object *make_default_attachment(bl_reading *r, bl_kind kind) {
    if (kind == BL_KIND_emitter || kind == BL_KIND_sensor || kind == BL_KIND_medium) return NULL;
    if (!r->object->attached[BL_KIND_emitter])
        return bl_factory_make_default(r->factory, kind, r->node->place);
    bl_property black = {.name = "reflectance", .kind = BL_PROPERTY_FLOAT};
    return bl_imply_object(r, kind, "diffuse", &black, 1);
}

static bl_object *attach(bl_reading *r, bl_kind kind) {
    bl_object *attached = bl_ask_object(r, kind);
    const bl_property *second = next_unused(r->node, kind, r->searched[kind]);
    if (second)
        bl_throw_at(BL_INVALID, second->place, "a %s can have only one %s", bl_tag_name(r->node->tag),
                    bl_tag_name(second->node->tag));
    if (!attached) attached = make_default_attachment(r, kind);
    if (attached) bl_object_attach(r->object, attached);
    return attached;
}

static void attach_endpoint(bl_reading *r, bl_kind kind) {
    bl_object *endpoint = attach(r, kind);
    if (!endpoint) return;
    bl_slot *slot = bl_object_shape_slot(endpoint);
    if (!slot)
        bl_throw_at(BL_INVALID, endpoint->place, "the %s \"%s\" cannot belong to a shape", bl_kind_name(kind),
                    endpoint->plugin->name);
    if (slot->child)
        bl_throw_at(BL_INVALID, r->node->place, "%s can belong to only one shape",
                    kind == BL_KIND_emitter ? "an emitter" : "a sensor");
    bl_object_set_child(endpoint, slot, r->object);
}

static void attach_medium(bl_reading *r, int side, const char *name) {
    const bl_property *p = bl_ask(r, name);
    if (!p) return;
    if (!is_of_kind(p, BL_KIND_medium)) bl_wrong_type(p, "<medium>");
    bl_object_attach_as(r->object, side, bl_factory_make(r->factory, p->node));
}

static void attach_media(bl_reading *r) {
    attach_medium(r, BL_INTERIOR, "interior");
    attach_medium(r, BL_EXTERIOR, "exterior");
    const bl_property *other = next_unused(r->node, BL_KIND_medium, 0);
    if (other)
        bl_throw_at(BL_INVALID, other->place, "a shape's medium must be named \"interior\" or \"exterior\"");
}

void bl_read_attachments(bl_reading *r) {
    switch (r->object->plugin->kind) {
    case BL_KIND_shape:
        if (!r->object->plugin->outline) break; /* a group or an instance has no surface of its own */
        attach_endpoint(r, BL_KIND_emitter);
        attach_endpoint(r, BL_KIND_sensor);
        attach(r, BL_KIND_bsdf);
        attach_media(r);
        bl_ask_number(r, "silhouette_sampling_weight", 1); /* no integrator here samples silhouettes */
        break;
    case BL_KIND_emitter: attach(r, BL_KIND_medium); break;
    case BL_KIND_sensor:
        attach(r, BL_KIND_medium);
        attach(r, BL_KIND_film);
        attach(r, BL_KIND_sampler);
        break;
    case BL_KIND_film: attach(r, BL_KIND_filter); break;
    default: break;
    }
}
