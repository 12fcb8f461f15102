/* The components of a colour or a transform as one array. Joining them by arithmetic would cost a reduction
 * for each on the way back; here that is a gather, which fuses with the optimiser's step. */
#include "plugins/edit.h"

#include <backlight/array_grad.h>

/* Going backward, part `index` gets that element of the whole's gradient. */
static bl_status send_back(bl_array *part, bl_array *index, bl_array *whole) {
    bl_array *all = NULL, *own = NULL, *typed = NULL;
    bl_status status = bl_grad_get(&all, whole);
    if (!status) status = bl_array_gather(&own, all, index, NULL);
    if (!status) status = bl_array_cast(&typed, own, bl_array_type_of(part));
    if (!status) status = bl_grad_add(part, typed);
    bl_array_release(all), bl_array_release(own), bl_array_release(typed);
    return status;
}

static bl_status send_on(bl_array *part, bl_array *index, bl_array *whole) {
    bl_array *own = NULL, *typed = NULL, *lanes = NULL, *here = NULL, *spread = NULL;
    bl_status status = bl_grad_get(&own, part);
    if (!status) status = bl_array_cast(&typed, own, BL_ARRAY_F32);
    if (!status) status = bl_array_counter(&lanes, bl_array_size(whole));
    if (!status) status = bl_array_apply(&here, BL_ARRAY_EQ, (bl_array *[]){lanes, index});
    if (!status) status = bl_array_apply(&spread, BL_ARRAY_AND, (bl_array *[]){typed, here});
    if (!status) status = bl_grad_add(whole, spread);
    bl_array_release(own), bl_array_release(typed), bl_array_release(lanes);
    bl_array_release(here), bl_array_release(spread);
    return status;
}

static bl_status run(void *user, bl_grad_mode mode, bl_array *const *parts, bl_array *const *outputs) {
    (void)user;
    bl_array *whole = outputs[0];
    for (size_t i = 0; whole && i < bl_array_size(whole); i++) {
        if (!parts[i]) continue;
        bl_array *index = NULL;
        BL_TRY(bl_array_literal(&index, BL_ARRAY_U32, (bl_array_number){.natural = i}, 1));
        bl_status status = (mode == BL_GRAD_FORWARD ? send_on : send_back)(parts[i], index, whole);
        bl_array_release(index);
        BL_TRY(status);
    }
    return BL_OK;
}

bl_status bl_join_components(bl_array **out, bl_array *const *parts, const float *values, size_t count) {
    BL_TRY(bl_array_from_memory(out, BL_ARRAY_F32, values, count));
    bl_status status = bl_grad_attach_custom(out, 1, parts, count, &(bl_grad_custom){.run = run});
    if (status == BL_OK) return BL_OK;
    bl_array_release(*out);
    *out = NULL;
    return status;
}
