/* Small scenes for the tests of whole pictures and their gradients. */
#pragma once

#include "support/harness.h"

#include <backlight/scene.h>

/* It looks from (0, 0, 4) at the origin. `film` is further XML for its 12 × 10 film. */
#define CAMERA_WITH(film) \
    "<sensor type='perspective'><float name='fov' value='40'/>" \
    "<transform name='to_world'><lookat origin='0,0,4' target='0,0,0' up='0,1,0'/></transform>" \
    "<film type='hdrfilm'><integer name='width' value='12'/><integer name='height' value='10'/>" film \
    "</film></sensor>"
#define CAMERA CAMERA_WITH("<rfilter type='tent'/>")

#define DEPTH(n) "<integrator type='path'><integer name='max_depth' value='" #n "'/></integrator>"
#define RGB(name, value) "<rgb name='" name "' value='" value "'/>"
#define MATTE(colour) "<bsdf type='diffuse'>" RGB("reflectance", colour) "</bsdf>"
#define SKY(colour) "<emitter type='constant' id='sky'>" RGB("radiance", colour) "</emitter>"
#define BALL(inside) "<shape type='sphere' id='ball'>" inside "</shape>"

/* It fills the view, in the plane z = -1.1. */
#define WALL(inside) \
    "<shape type='rectangle' id='wall'><transform name='to_world'><scale value='6'/><translate z='-1.1'/>" \
    "</transform>" inside "</shape>"

/* One that every test shares, so that equal structures are compiled once. It has two threads. */
bl_context *studio_context(void);

/* Writes a scene file around `objects`, and gives its path. */
const char *studio_write(const char *objects);
bl_scene *studio_load(const char *objects);

bl_image *studio_render(const bl_scene *scene, bl_render_options options);
double studio_mean(const bl_image *image, uint32_t channel);

/* Writes a PFM file of seeded colours in [0.2, 0.8] beside the scene file. */
void studio_paint(const char *name, uint32_t width, uint32_t height);

#define CHECK_NEAR(got, wanted, tolerance) \
    (fabs((double)(got) - (wanted)) <= (tolerance) \
         ? (void)0 \
         : FAIL("%s is %g, not %g", #got, (double)(got), (double)(wanted)))
