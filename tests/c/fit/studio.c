#include "studio.h"

#include <math.h>

static const char SCENE[] =
    "<scene version='3.0.0'>\n"
    "<integrator type='path'><integer name='max_depth' value='2'/></integrator>\n"
    "<sensor type='perspective' id='camera'>\n"
    "  <float name='fov' value='40'/>\n"
    "  <transform name='to_world'><lookat origin='0,0,1' target='0,0,0' up='0,1,0'/></transform>\n"
    "  <film type='hdrfilm'>\n"
    "    <integer name='width' value='8'/><integer name='height' value='8'/><rfilter type='box'/>\n"
    "  </film>\n"
    "</sensor>\n"
    "<emitter type='constant' id='sky'><rgb name='radiance' value='1,1,1'/></emitter>\n"
    "<bsdf type='diffuse' id='wall'><rgb name='reflectance' value='0.5,0.5,0.5'/></bsdf>\n"
    "<bsdf type='diffuse' id='hidden'><rgb name='reflectance' value='0.1,0.2,0.3'/></bsdf>\n"
    "<bsdf type='plastic' id='varnish'/>\n"
    "<shape type='rectangle'><ref id='wall'/></shape>\n"
    "<shape type='sphere'><point name='center' value='0,0,-2'/><ref id='hidden'/></shape>\n"
    "<shape type='sphere'><point name='center' value='0,0,-5'/><ref id='varnish'/></shape>\n"
    "</scene>\n";

void studio_open(studio *s, const char *key, uint32_t channels, const float *colour) {
    *s = (studio){.image = {.width = SIDE, .height = SIDE, .channels = channels, .pixels = s->pixels},
                  .target = {.image = &s->image, .name = "photo"},
                  .param = {.key = key, .start = s->start},
                  .options = {.targets = &s->target,
                              .target_count = 1,
                              .params = &s->param,
                              .param_count = 1,
                              .steps = 120,
                              .deterministic = true}};
    for (uint32_t i = 0; i < channels * PIXELS; i++) s->pixels[i] = colour[i % channels];
    bl_context *context;
    CHECK_OK(bl_context_new(&context, NULL));
    CHECK_OK(bl_scene_load(&s->scene, context, test_write("studio.xml", SCENE), NULL));
    bl_context_release(context);
}

void studio_close(studio *s) {
    bl_fit_release(s->fit);
    bl_scene_release(s->scene);
}

void studio_start_at(studio *s, float red, float green, float blue) {
    s->start[0] = red, s->start[1] = green, s->start[2] = blue;
    s->param.start_count = 3;
}

bl_status studio_begin(studio *s) {
    bl_fit_release(s->fit);
    return bl_fit_new(&s->fit, s->scene, &s->options);
}

void studio_step(studio *s, uint32_t steps) {
    while (steps--) CHECK_OK(bl_fit_step(s->fit));
}

void studio_run(studio *s) {
    CHECK_OK(studio_begin(s));
    studio_step(s, s->options.steps);
    CHECK(bl_fit_peek(s->fit)->done);
}

const float *studio_values(const studio *s) {
    size_t index;
    bl_param param;
    CHECK_OK(bl_scene_find_param(&index, s->scene, s->param.key));
    CHECK_OK(bl_scene_param(&param, s->scene, index));
    CHECK(param.count == 3);
    return param.values;
}

void studio_expect(const studio *s, const float *wanted, double tolerance, const char *file, int line) {
    const float *found = studio_values(s);
    for (int c = 0; c < 3; c++)
        if (!(fabsf(found[c] - wanted[c]) <= tolerance))
            test_fail(file, line, "%s[%d] is %.9g, not %.9g", s->param.key, c, found[c], wanted[c]);
}
