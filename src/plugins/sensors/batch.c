/* Several sensors side by side on one film, each with an equal share of its width. */
#include "plugins/edit.h"
#include "plugins/sensors/sensor.h"

#include <stdio.h>

#define FIELDS(X) \
    BL_SENSOR_FIELDS(X) \
    X(BL_DERIVED, uint32_t, count, 0, "Of its sensors") \
    X(BL_DERIVED, bl_block, ids, 0, "Theirs, from left to right", .integers = true)
BL_RECORD(batch, FIELDS);

typedef struct view {
    bl_sensor sensor;
    float number;
    float x; /* across its share */
} view;

/* The film's border belongs to the first and the last. */
static view view_at(const batch *m, float x) {
    float count = (float)(int32_t)m->count, number = floorf(bl_clamp(x * count, 0, count - 1));
    const uint32_t *ids = bl_block_data(m->ids);
    return (view){bl_sensor_of(ids[(int32_t)number]), number, x * count - number};
}

static bl_sensed_ray ray(const batch *m, bl_vec2 position, bl_vec2 aperture) {
    view v = view_at(m, position.x);
    return bl_sensor_ray(v.sensor, (bl_vec2){v.x, position.y}, aperture);
}

/* Through one view, chosen evenly. Its chance is also its share of the film, so the weight stays. */
static bl_sighting sight(const batch *m, bl_vec3 from, bl_vec2 aperture) {
    view v = view_at(m, aperture.x);
    bl_sighting s = bl_sensor_sight(v.sensor, from, (bl_vec2){v.x, aperture.y});
    float x = (v.number + s.sample.light.uv.x) / (float)(int32_t)m->count;
    if (view_at(m, x).number != v.number) return (bl_sighting){0};
    s.sample.light.uv.x = x;
    s.sample.pdf /= (float)(int32_t)m->count;
    return s;
}

static bl_projection projection(const batch *m, float x, bl_vec2 aperture) {
    view v = view_at(m, x);
    bl_projection p = bl_sensor_projection(v.sensor, v.x, aperture);
    float share = 1 / (float)(int32_t)m->count;
    p.rows.s = (p.rows.s + p.rows.n * v.number) * share;
    p.bias.x = (p.bias.x + p.bias.z * v.number) * share;
    return p;
}

/* A shape stands for the sensor that it holds, and is a member only to stay alive. */
static bl_object *ask_view(bl_object *object, bl_reading *r, const char **id) {
    bl_kind kind = bl_next_kind(r, BL_KIND_sensor, BL_KIND_shape);
    bl_object *next = bl_ask_named_object(r, kind, id, NULL);
    if (!next || kind == BL_KIND_sensor) return next;
    if (!next->attached[BL_KIND_sensor])
        bl_throw_at(BL_INVALID, next->place, "a shape can be in a batch only if it holds a sensor");
    bl_adopt_member(object, next, "");
    *id = next->attached[BL_KIND_sensor]->name;
    return next->attached[BL_KIND_sensor];
}

static void ask_views(bl_object *object, bl_reading *r) {
    batch *m = object->record;
    const char *id = NULL;
    for (bl_object *sensor; (sensor = ask_view(object, r, &id)); m->count++) {
        if (sensor->plugin->finds_members)
            bl_throw_at(BL_UNSUPPORTED, sensor->place, "a batch within a batch is not supported");
        const bl_object *medium = sensor->attached[BL_KIND_medium];
        if (medium && medium != object->attached[BL_KIND_medium])
            bl_throw_at(BL_UNSUPPORTED, sensor->place,
                        "all rays of a \"batch\" start in its own medium, so give it that of its sensors");
        char name[24];
        (void)snprintf(name, sizeof name, "sensor%u", m->count);
        bl_adopt_member(object, sensor, id ? id : name);
    }
    if (!m->count) bl_throw_at(BL_INVALID, object->place, "a batch needs at least one sensor");
}

static bl_uint2 share_of(const bl_object *object) {
    uint32_t count = ((const batch *)object->record)->count;
    bl_uint2 size = bl_film_pair(object, "size");
    if (size.x % count)
        bl_throw_at(BL_INVALID, object->place,
                    "the film's width, %u, is not divisible by the batch's %u sensors", size.x, count);
    return (bl_uint2){size.x / count, size.y};
}

static void resize_film(const bl_object *object, const bl_object *sensor, bl_uint2 share) {
    bl_edit edit = {.object = sensor->attached[BL_KIND_film], .field = "size", .values = &share, .count = 2};
    if (edit.object == object->attached[BL_KIND_film] && share.x != bl_film_pair(object, "size").x)
        bl_throw_at(BL_INVALID, sensor->place, "a batch cannot share its film with its sensors");
    bl_must(bl_edit_apply(&edit, 1, NULL, NULL));
}

/* As in Mitsuba, each sensor's own film takes the size of its share. */
static void configure(bl_object *object, bl_reading *r) {
    const uint32_t if_all_do = BL_SENSOR_SIGHTS | BL_SENSOR_PROJECTS;
    bl_sensor_configure(object, r, BL_SENSOR_USES_POSITION | if_all_do);
    ask_views(object, r);
    bl_uint2 share = share_of(object);
    bl_load_children(r);
    uint32_t *ids = bl_slot_renew(BL_SLOT(object, ids), ((batch *)object->record)->count, sizeof *ids);
    for (uint32_t i = 0; i < object->member_count; i++) {
        const bl_object *sensor = object->members[i];
        if (bl_response_of(sensor, 0))
            bl_throw_at(BL_UNSUPPORTED, sensor->place,
                        "give the spectral response to the \"batch\", not to its sensors");
        if (sensor->plugin->kind != BL_KIND_sensor) continue;
        resize_film(object, sensor, share);
        *ids++ = sensor->id;
        object->flags |= sensor->flags & ~if_all_do;
        object->flags &= sensor->flags | ~if_all_do;
    }
}

BL_SENSOR_METHODS(batch, ray)
BL_SIGHT_METHOD(batch, sight)
BL_PROJECTION_METHOD(batch, projection)
BL_PLUGIN(sensor, batch, .doc = "Several sensors side by side", .finds_members = true,
          .also = BL_SENSOR_PROPERTIES "; one or more sensors, or shapes that hold one",
          .configure = configure, .update = bl_sensor_update, .save = bl_sensor_save);
