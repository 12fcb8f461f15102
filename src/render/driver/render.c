#include "base/memory.h"
#include "render/driver/pass.h"

size_t bl_scene_sensor_count(const bl_scene *scene) { return scene->views.count; }

bl_status bl_scene_sensor(bl_sensor_info *out, const bl_scene *scene, size_t sensor) {
    if (scene->views.count == 0) return bl_fail(BL_INVALID, "the scene has no sensor");
    if (sensor >= scene->views.count)
        return bl_fail(BL_INVALID, "there is no sensor %zu: the scene's are numbered from 0 to %u", sensor,
                       scene->views.count - 1);
    const bl_view *view = &scene->views.items[sensor];
    *out = (bl_sensor_info){view->crop_size[0], view->crop_size[1], bl_view_channels(view), view->samples};
    return BL_OK;
}

static bl_status render(bl_image **out, bl_pass *pass) {
    const bl_view *view = pass->film.view;
    bl_image *image;
    BL_TRY(bl_image_new(&image, view->crop_size[0], view->crop_size[1], bl_view_channels(view)));
    image->half = view->half;
    float *sums;
    bl_status status = bl_pass_sum(&sums, pass, false);
    if (status == BL_OK || status == BL_CANCELLED) {
        bl_film_develop(image, &pass->film, sums);
        *out = image;
    } else {
        bl_image_release(image);
    }
    bl_free(sums);
    return *out ? BL_OK : status;
}

bl_status bl_scene_render(bl_image **out, const bl_scene *scene, const bl_render_options *options) {
    *out = NULL;
    bl_pass pass;
    bl_status status = bl_pass_open(&pass, scene, options, NULL, 0);
    if (status == BL_OK) status = render(out, &pass);
    bl_pass_close(&pass);
    return status;
}
