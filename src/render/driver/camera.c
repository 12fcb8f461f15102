/* The passes of the derivative by a camera (kernels/drift.c).
 *
 * They also differentiate the channel of the weights, whose true derivative is zero. Its estimate, times a
 * guess at the pixel's value, takes away the noise that an even picture would have. */
#include "render/driver/seen.h"

static bl_status run_drift(const bl_extra *x, const bl_terms *terms, bl_drift_plan plan, bl_uint2 grid) {
    plan.eye_moves = terms->eye_moves, plan.columns = grid.x;
    plan.corner = (bl_vec2){(float)x->film.sampled.x, (float)x->film.sampled.y};
    bl_extra_pass pass = {bl_probing_chain(x, "list_drifters", "drift", sizeof(bl_drifter)), grid,
                          terms->continuous, BL_SALT_DRIFT + plan.place};
    pass.chain.tables[0] = (bl_span){&plan, sizeof plan};
    return bl_extra_run(x, &pass);
}

/* Those round the sampled rectangle, between the views of a batch, and for a box between all pixels. */
static bl_status run_walls(const bl_extra *x, const bl_terms *terms, enum bl_drift_place place) {
    const bl_rectangle *sampled = &x->film.sampled;
    bool across_x = place == BL_DRIFT_ACROSS_X;
    int64_t low = across_x ? sampled->x : sampled->y,
            high = low + (across_x ? sampled->width : sampled->height);
    int64_t size = across_x ? x->film.size.x : x->film.size.y;
    int64_t view_width = across_x ? size / terms->views : size, width = terms->box ? 1 : view_width;
    int64_t first = BL_MAX(low, 0) / width, last = (BL_MIN(high, size) - 1) / width;
    bl_drift_plan plan = {.place = place,
                          .low = (float)low,
                          .high = (float)high,
                          .first = (float)(first * width),
                          .width = (float)width,
                          .view_width = (float)view_width};
    return run_drift(
        x, terms, plan,
        (bl_uint2){2 * (uint32_t)(last - first + 1), across_x ? sampled->height : sampled->width});
}

static bl_status run_passes(const bl_extra *x, const bl_terms *terms) {
    BL_TRY(run_drift(x, terms, (bl_drift_plan){.place = BL_DRIFT_WITHIN},
                     (bl_uint2){x->film.sampled.width, x->film.sampled.height}));
    BL_TRY(run_walls(x, terms, BL_DRIFT_ACROSS_X));
    BL_TRY(run_walls(x, terms, BL_DRIFT_ACROSS_Y));
    return terms->eye_moves ? bl_silhouettes_run(x, terms, BL_SEEN_FROM_CAMERA) : BL_OK;
}

/* From random numbers of its own, or it would bias the derivative. */
static bl_status guess(float *sums, const bl_extra *x, const bl_terms *terms) {
    bl_pass pass = {.baked = x->baked, .layer = x->layer, .film = x->film, .run = x->run};
    pass.run.aside = true;
    pass.film.samples = terms->guessing;
    pass.film.seed = bl_salted(x->film.seed, BL_SALT_GUESS);
    bl_status status = bl_pass_open(&pass);
    if (status == BL_OK) status = bl_pass_sum(sums, &pass);
    bl_pass_close(&pass);
    return status;
}

static bl_status run_with(float *sums, const bl_extra *x, const bl_terms *terms) {
    BL_TRY(guess(sums, x, terms));
    if (x->adjoint) BL_TRY(bl_extra_combine(x->adjoint, sums, x, BL_PIXELS_offset_adjoints));
    BL_TRY(run_passes(x, terms));
    return x->sums ? bl_extra_combine(x->sums, sums, x, BL_PIXELS_offset_tangents) : BL_OK;
}

bl_status bl_camera_run(const bl_extra *x, const bl_terms *terms) {
    bl_device device = bl_baked_device(x->baked);
    float *sums;
    BL_TRY(bl_zeros_on((void *)&sums, device, bl_area(x->film.sums),
                       bl_layer_channels(x->layer) * sizeof(float)));
    bl_status status = run_with(sums, x, terms);
    bl_free_on(device, sums);
    return status;
}
