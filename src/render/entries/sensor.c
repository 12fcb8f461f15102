/* Sensors, as Mitsuba's methods see them: a position runs from 0 to 1 across the crop window. */
#include "plugins/screen.h"
#include "render/entries/entry.h"

#include <float.h>

/* In pixels. */
typedef struct window {
    bl_vec2 film, size, offset;
} window;

static bl_vec2 floats(bl_uint2 pair) { return (bl_vec2){(float)(int32_t)pair.x, (float)(int32_t)pair.y}; }

static window window_of(bl_sensor sensor) {
    bl_window w = bl_sensor_window(sensor);
    return (window){floats(w.size), floats(w.crop_size), floats(w.crop_offset)};
}

/* `step` is a further offset in pixels. */
BL_ENTRY(bl_sensed_ray, sample_ray, uint32_t id, bl_vec2 position, bl_vec2 aperture, bl_vec2 step) {
    bl_sensor sensor = bl_sensor_of(id);
    window w = window_of(sensor);
    bl_sensed_ray sensed = bl_sensor_ray(sensor, (position * w.size + w.offset + step) / w.film, aperture);
    sensed.ray.limit = bl_min(sensed.ray.limit, FLT_MAX);
    return sensed;
}

/* The light's uv is in pixels of the crop window, and the weight is the importance of that window. */
BL_ENTRY(bl_sighting, sample_direction, uint32_t id, bl_vec3 from, bl_vec2 aperture) {
    bl_sensor sensor = bl_sensor_of(id);
    window w = window_of(sensor);
    bl_sighting s = bl_sensor_sight(sensor, from, aperture);
    s.sample.light.uv = s.sample.light.uv * w.film - w.offset;
    bool seen = (s.sample.pdf > 0) & bl_is_on_screen(s.sample.light.uv / w.size);
    s.sample.delta = false; /* even a pinhole, in Mitsuba */
    s.sample.pdf = seen ? s.sample.pdf : 0;
    s.weight = seen ? s.weight * (w.film.x * w.film.y / (w.size.x * w.size.y)) : 0;
    return s;
}
