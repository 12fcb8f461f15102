#include "render/driver/extra.h"

static bl_pass pass_of(const bl_extra *x, const bl_chain *chain) {
    return (bl_pass){.baked = x->baked,
                     .layer = x->layer,
                     .film = x->film,
                     .mode = x->mode,
                     .run = x->run,
                     .chain = chain};
}

bl_status bl_extra_combine(float *to, const float *from, const bl_extra *x, bl_pixel_step step) {
    size_t channels = bl_layer_channels(x->layer);
    return bl_pixels_run(bl_baked_device(x->baked),
                         &(bl_pixel_task){step, bl_area(x->film.sums), 1, bl_pixels_in_row(to, channels),
                                          bl_pixels_in_row(from, channels), .n = channels});
}

bl_status bl_extra_run(const bl_extra *x, const bl_extra_pass *extra) {
    if (!extra->grid.x || !extra->grid.y || !extra->samples) return BL_OK;
    bl_pass pass = pass_of(x, &extra->chain);
    pass.film.sampled = (bl_rectangle){0, 0, extra->grid.x, extra->grid.y};
    pass.film.samples = extra->samples;
    pass.film.seed = bl_salted(x->film.seed, extra->salt);
    bl_status status = bl_pass_open(&pass);
    if (status == BL_OK)
        status = x->mode == BL_PASS_FORWARD ? bl_pass_forward(x->sums, &pass, x->tangents)
                                            : bl_pass_backward(x->gradients, &pass, x->adjoint);
    bl_pass_close(&pass);
    return status;
}

bl_status bl_extra_fill(const bl_extra *x, const bl_chain *chain, uint32_t count) {
    if (!count) return BL_OK;
    bl_pass pass = pass_of(x, chain);
    bl_status status = bl_pass_open(&pass);
    if (status == BL_OK) status = bl_pass_run_elements(&pass, count);
    bl_pass_close(&pass);
    return status;
}
