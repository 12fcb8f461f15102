/* One number or three, which are no colour and so have no range. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_PARAM, float, value, 0, "A number, or a vector") \
    X(BL_PARAM, bl_float3, values, 0, "The latter, whose key is `value` too") \
    X(BL_FIXED, uint32_t, three, 0, "Which it is")
BL_RECORD(rawconstant, FIELDS);

static bl_vec3 numbers(const rawconstant *m, const bl_hit *hit) {
    (void)hit;
    return m->three ? bl_vec3_of(m->values) : (bl_vec3)m->value;
}

BL_METHOD(bl_spectrum, eval, rawconstant m, bl_hit hit) {
    return m.three ? bl_spectrum_of(numbers(&m, &hit), BL_AS_REFLECTANCE) : (bl_spectrum)m.value;
}

BL_METHOD(bl_vec3, vector, rawconstant m, bl_hit hit) { return numbers(&m, &hit); }

BL_METHOD(float, number, rawconstant m, bl_hit hit) {
    return m.three ? bl_dot(numbers(&m, &hit), 1.0f / 3) : m.value;
}

static void configure(bl_object *object, bl_reading *r) {
    rawconstant *m = object->record;
    const bl_property *p = bl_ask(r, "value");
    if (!p)
        bl_throw_at(BL_INVALID, object->place, "the texture \"rawconstant\" needs the property \"value\"");
    m->three = p->kind != BL_PROPERTY_FLOAT && p->kind != BL_PROPERTY_INTEGER;
    if (m->three) m->values = bl_float3_of(bl_ask_vector(r, "value", 0));
    else m->value = (float)bl_ask_number(r, "value", 0);
    BL_SLOT(object, values)->name = "value";
    (m->three ? BL_SLOT(object, value) : BL_SLOT(object, values))->hidden = true;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    object->mean = bl_dot(numbers(object->record, NULL), 1.0F / 3);
}

static void save(const bl_object *object, bl_writing *w) {
    const rawconstant *m = object->record;
    bl_float3 v = m->values;
    if (m->three)
        bl_write_property(
            w, (bl_property){.name = "value", .kind = BL_PROPERTY_VECTOR, .vector = {v.x, v.y, v.z}});
    else bl_write_number(w, "value", m->value);
}

BL_PLUGIN(texture, rawconstant, .doc = "Plain numbers", .also = "`value`, a number or a vector",
          .configure = configure, .update = update, .save = save);
