/* Makes objects from nodes by their plugins' tables, with Mitsuba's defaults for what a scene leaves out. */
#include "plugins/reading.h"

static bl_object *make(bl_factory *f, bl_node *node);

/* An object that has no node of its own. */
static bl_object *make_implied(bl_factory *f, bl_kind kind, const char *type, bl_place place,
                               bl_property *properties, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) properties[i].place = place;
    bl_node node = {
        .tag = bl_kind_tag(kind), .type = type, .place = place, .properties = {properties, count, count}};
    return make(f, &node);
}

bl_object *bl_factory_make_default(bl_factory *f, bl_kind kind, bl_place place) {
    static const char *const types[BL_KIND_COUNT] = {[BL_KIND_bsdf] = "diffuse",
                                                     [BL_KIND_filter] = "gaussian",
                                                     [BL_KIND_integrator] = "path",
                                                     [BL_KIND_film] = "hdrfilm",
                                                     [BL_KIND_sampler] = "independent"};
    return make_implied(f, kind, types[kind], place, NULL, 0);
}

static bl_object *make_grey(bl_factory *f, bl_place place, double value) {
    bl_property p = {.name = "value", .kind = BL_PROPERTY_FLOAT, .number = value};
    return make_implied(f, BL_KIND_texture, "uniform", place, &p, 1);
}

static bl_object *make_colour(bl_factory *f, bl_place place, const bl_field *field, const double *rgb,
                              double scale) {
    bl_property p[] = {{.name = "color",
                        .kind = BL_PROPERTY_RGB,
                        .vector = {rgb[0] * scale, rgb[1] * scale, rgb[2] * scale}},
                       {.name = "unbounded", .kind = BL_PROPERTY_BOOLEAN, .boolean = field->high != 1}};
    return make_implied(f, BL_KIND_texture, "srgb", place, p, BL_COUNT(p));
}

static bl_object *make_from_number(bl_factory *f, const bl_field *field, bl_place place, double value) {
    static const double white[3] = {1, 1, 1};
    return field->emissive ? make_colour(f, place, field, white, value) : make_grey(f, place, value);
}

static bl_object *make_from_spectrum(bl_factory *f, const bl_field *field, const bl_property *p) {
    /* Light of equal energy at each wavelength has X = Y = Z, which is pinker than sRGB's white. */
    static const double equal_energy[3] = {1.204794, 0.948292, 0.908916};
    if (p->spectrum.wavelengths)
        bl_throw_at(BL_UNSUPPORTED, p->place,
                    "\"%s\" is a spectrum given by wavelength, which is not supported", p->name);
    double value = p->spectrum.values[0];
    return field->emissive ? make_colour(f, p->place, field, equal_energy, value)
                           : make_grey(f, p->place, value);
}

static bl_object *read_texture(bl_reading *r, const bl_field *field) {
    bl_factory *f = r->factory;
    const bl_property *p = bl_ask(r, field->name);
    if (!p) return field->optional ? NULL : make_grey(f, r->node->place, field->initial);
    switch (p->kind) {
    case BL_PROPERTY_INTEGER: return make_from_number(f, field, p->place, (double)p->integer);
    case BL_PROPERTY_FLOAT: return make_from_number(f, field, p->place, p->number);
    case BL_PROPERTY_RGB: return make_colour(f, p->place, field, p->vector, 1);
    case BL_PROPERTY_SPECTRUM: return make_from_spectrum(f, field, p);
    default:
        if (p->kind == BL_PROPERTY_NODE && p->node->tag == BL_TAG_TEXTURE) return bl_factory_make(f, p->node);
        bl_wrong_type(p, "<rgb>, <float>, <spectrum> or <texture>");
    }
}

static bl_property *next_unused(const bl_node *node, bl_kind kind) {
    for (uint32_t i = 0; i < node->properties.count; i++) {
        bl_property *p = &node->properties.items[i];
        if (!p->used && p->kind == BL_PROPERTY_NODE && p->node->tag == bl_kind_tag(kind)) return p;
    }
    return NULL;
}

bl_object *bl_ask_object(bl_reading *r, bl_kind kind) {
    bl_property *p = next_unused(r->node, kind);
    if (!p) return NULL;
    p->used = true;
    return bl_factory_make(r->factory, p->node);
}

static void hold(bl_factory *f, bl_object *holder, const bl_field *field, bl_object *object) {
    bl_holder *link = BL_NEW(f->arena, bl_holder, 1);
    *link = (bl_holder){holder, field, object->holders};
    object->holders = link;
}

static void set_child(bl_factory *f, bl_object *object, bl_slot *slot, bl_object *child) {
    if (!child) return;
    slot->child = child;
    hold(f, object, &object->plugin->fields[slot - object->slots], child);
    object->extent += child->extent;
    if (object->extent > BL_MAX_EXTENT)
        bl_throw_at(BL_UNSUPPORTED, object->place, "the %s \"%s\" is a tree of more than %d objects",
                    bl_kind_name(object->plugin->kind), object->plugin->name, BL_MAX_EXTENT);
}

void bl_adopt_child(bl_reading *r, bl_slot *slot, bl_object *child) {
    set_child(r->factory, r->object, slot, child);
}

/* As in Mitsuba, a lamp without a BSDF reflects nothing. */
static bl_object *make_default_attachment(bl_reading *r, bl_kind kind) {
    if (kind == BL_KIND_emitter) return NULL;
    if (!r->object->attached[BL_KIND_emitter])
        return bl_factory_make_default(r->factory, kind, r->node->place);
    bl_property black = {.name = "reflectance", .kind = BL_PROPERTY_FLOAT};
    return make_implied(r->factory, kind, "diffuse", r->node->place, &black, 1);
}

static void attach(bl_reading *r, bl_kind kind) {
    bl_object *attached = bl_ask_object(r, kind);
    const bl_property *second = next_unused(r->node, kind);
    if (second)
        bl_throw_at(BL_INVALID, second->place, "a %s can have only one %s", bl_tag_name(r->node->tag),
                    bl_tag_name(second->node->tag));
    if (!attached) attached = make_default_attachment(r, kind);
    if (attached) hold(r->factory, r->object, NULL, attached);
    r->object->attached[kind] = attached;
}

static bl_slot *shape_slot(const bl_object *emitter) {
    for (uint32_t i = 0; i < emitter->plugin->field_count; i++)
        if (emitter->plugin->fields[i].type == BL_FIELD_SHAPE) return &emitter->slots[i];
    return NULL;
}

static void attach_to_shape(bl_reading *r) {
    attach(r, BL_KIND_emitter);
    attach(r, BL_KIND_bsdf);
    bl_ask_number(r, "silhouette_sampling_weight", 1); /* no integrator here samples silhouettes */
    bl_object *emitter = r->object->attached[BL_KIND_emitter];
    if (!emitter) return;
    bl_slot *slot = shape_slot(emitter);
    if (!slot)
        bl_throw_at(BL_INVALID, emitter->place, "the emitter \"%s\" cannot belong to a shape",
                    emitter->plugin->name);
    if (slot->child) bl_throw_at(BL_INVALID, r->node->place, "an emitter can belong to only one shape");
    set_child(r->factory, emitter, slot, r->object);
}

static void read_attachments(bl_reading *r) {
    switch (r->object->plugin->kind) {
    case BL_KIND_shape: attach_to_shape(r); break;
    case BL_KIND_sensor:
        attach(r, BL_KIND_film);
        attach(r, BL_KIND_sampler);
        break;
    case BL_KIND_film: attach(r, BL_KIND_filter); break;
    default: break;
    }
}

static void read_field(bl_reading *r, const bl_field *field, bl_slot *slot) {
    uint32_t *words = (uint32_t *)r->object->record + field->offset;
    if (!(field->role & BL_PARSED)) {
        if (field->type == BL_FIELD_FLOAT) *(float *)words = (float)field->initial;
        if (field->type == BL_FIELD_INTEGER) *words = (uint32_t)(int64_t)field->initial;
    } else if (field->type == BL_FIELD_TEXTURE) {
        bl_adopt_child(r, slot, read_texture(r, field));
    } else {
        bl_read_value(r, field, words);
    }
}

static bl_object *make(bl_factory *f, bl_node *node) {
    const bl_plugin *plugin = bl_plugin_find(node->tag, node->type, node->place);
    bl_object *object = BL_NEW(f->arena, bl_object, 1);
    *object = (bl_object){.plugin = plugin,
                          .place = node->place,
                          .record = BL_NEW(f->arena, uint32_t, plugin->words),
                          .slots = BL_NEW(f->arena, bl_slot, plugin->field_count),
                          .extent = 1};
    bl_reading r = {.factory = f, .node = node, .object = object};
    read_attachments(&r);
    for (uint32_t i = 0; i < plugin->field_count; i++) read_field(&r, &plugin->fields[i], &object->slots[i]);
    if (plugin->configure) plugin->configure(object, &r);
    bl_reading_finish(&r);
    object->number = f->objects.count;
    BL_APPEND(f->arena, f->objects, object);
    return object;
}

bl_object *bl_factory_make(bl_factory *f, bl_node *node) {
    if (!f->made) f->made = BL_NEW(f->arena, bl_object *, f->document->nodes.count);
    if (!f->made[node->index]) {
        f->made[node->index] = make(f, node);
        f->made[node->index]->node = node;
    }
    return f->made[node->index];
}

static void run_hooks(void *argument) {
    bl_object *object = argument;
    if (object->plugin->load) object->plugin->load(object);
    if (object->plugin->update) object->plugin->update(object, NULL);
}

static bl_status prepare(bl_object *object) {
    bl_status status = bl_protect(run_hooks, object);
    if (status != BL_OK) bl_place_error(object->place);
    return status;
}

static bl_status load_one(void *user, size_t item, uint32_t worker) {
    (void)worker;
    bl_object *object = ((bl_factory *)user)->objects.items[item];
    return object->plugin->load ? prepare(object) : BL_OK;
}

void bl_factory_load(bl_factory *f, bl_pool *pool) {
    for (uint32_t i = 0; i < f->objects.count; i++) {
        const bl_object *object = f->objects.items[i];
        const bl_slot *slot = shape_slot(object);
        if (slot && !slot->child)
            bl_throw_at(BL_INVALID, object->place, "the emitter \"%s\" must belong to a shape",
                        object->plugin->name);
    }
    bl_must(bl_pool_run(pool, f->objects.count, load_one, f));
    for (uint32_t i = 0; i < f->objects.count; i++)
        if (!f->objects.items[i]->plugin->load) bl_must(prepare(f->objects.items[i]));
}
