/* What sensors share. Each has BL_SENSOR_FIELDS, and its hooks call the two functions here. */
#pragma once

#include "plugins/endpoint.h"
#include "plugins/plugin.h"
#include "plugins/pose.h"
#include "plugins/response.h"

#define BL_IS_TIME .refusal = "nothing in a scene moves"

#define BL_SENSOR_FIELDS(X) \
    X(BL_VALUE | BL_HOST, float, shutter_open, 0, "When the shutter opens", BL_IS_TIME) \
    X(BL_PARAM | BL_HOST, float, shutter_open_time, 0, "From then until \"shutter_close\"", BL_IS_TIME) \
    X(BL_DERIVED, bl_uint2, film_size, 0, "As its film has it; with the next two, a bl_window") \
    X(BL_DERIVED, bl_uint2, crop_size, 0, "As its film has it") \
    X(BL_DERIVED, bl_uint2, crop_offset, 0, "As its film has it")

#define BL_SENSOR_PROPERTIES "a film and a sampler; `shutter_close` (0); in spectral variants `srf`"

static inline bl_uint2 bl_film_pair(const bl_object *sensor, const char *name) {
    return *(const bl_uint2 *)bl_object_words(sensor->attached[BL_KIND_film], name);
}

static inline float *bl_sensor_number(const bl_object *sensor, const char *name) {
    return (float *)bl_object_words(sensor, name);
}

static inline void bl_sensor_configure(bl_object *sensor, bl_reading *r, uint32_t flags) {
    sensor->flags = flags;
    *bl_sensor_number(sensor, "shutter_open_time") =
        (float)(bl_ask_number(r, "shutter_close", 0) - bl_ask_number(r, "shutter_open", 0));
    bl_ask_response(sensor, r);
}

static inline void bl_sensor_update(bl_object *sensor, const bl_slot *edited) {
    (void)edited;
    if (*bl_sensor_number(sensor, "shutter_open_time") < 0)
        bl_throw(BL_INVALID, "\"shutter_close\" must not come before \"shutter_open\"");
    *(bl_window *)bl_object_words(sensor, "film_size") = (bl_window){
        bl_film_pair(sensor, "size"), bl_film_pair(sensor, "crop_size"), bl_film_pair(sensor, "crop_offset")};
}

/* In double precision, so that their difference is the time again. */
static inline void bl_sensor_save(const bl_object *sensor, bl_writing *w) {
    if (!bl_object_slot(sensor, "shutter_open")->edited &&
        !bl_object_slot(sensor, "shutter_open_time")->edited)
        return;
    double open = *bl_sensor_number(sensor, "shutter_open"),
           close = open + *bl_sensor_number(sensor, "shutter_open_time");
    bl_write_property(w, (bl_property){.name = "shutter_open", .kind = BL_PROPERTY_FLOAT, .number = open});
    bl_write_property(w, (bl_property){.name = "shutter_close", .kind = BL_PROPERTY_FLOAT, .number = close});
}

/* For a sensor whose rays are the same all over its film. Like Mitsuba, it accepts one row or column. */
static inline void bl_need_one_pixel(const bl_object *sensor) {
    bl_uint2 size = bl_film_pair(sensor, "size");
    if (size.x != 1 && size.y != 1)
        bl_throw_at(BL_INVALID, sensor->place, "the sensor \"%s\" needs a film of 1 x 1 pixels, not %u x %u",
                    sensor->plugin->name, size.x, size.y);
}

static inline bl_vec3 bl_ask_direction(bl_reading *r) {
    bl_vec3 direction = bl_unit(bl_ask_vector(r, "direction", 0));
    if (isnan(direction.x)) bl_throw_at(BL_INVALID, bl_place_of(r, "direction"), "\"direction\" is zero");
    return direction;
}

static inline void bl_need_direction(const bl_transform *to_world) {
    if (isnan(bl_unit(bl_column(to_world, 2)).x)) bl_throw(BL_INVALID, "the sensor's direction is zero");
}
