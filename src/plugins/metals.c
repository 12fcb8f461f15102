/* A conductor's η and k, by the name of its material. */
#include "plugins/metals.h"

#include "plugins/bsdfs/bsdf.h"
#include "plugins/cie.h"
#include "plugins/colour.h"
#include "plugins/reading.h"

#include <string.h>

/* NULL for "none". Mitsuba has some from a second source too, with a suffix. Here that is another name for
 * the same. */
static const bl_metal *ask_material(bl_reading *r) {
    const char *names[BL_METAL_COUNT + 2] = {"none"};
    const char *name = bl_ask_string(r, "material", "none"), *suffix = strstr(name, "_palik");
    for (uint32_t i = 0; i < BL_METAL_COUNT; i++) {
        const char *own = names[i + 1] = bl_metals[i].name;
        if (suffix && strlen(own) == (size_t)(suffix - name) && !strncmp(own, name, suffix - name))
            return &bl_metals[i];
    }
    uint32_t choice = bl_ask_choice(r, "material", names, 0);
    return choice ? &bl_metals[choice - 1] : NULL;
}

/* As in Mitsuba, other modes reduce it as if it were light. */
static bl_object *imply_index(bl_reading *r, const float *rows) {
    double nm[BL_METAL_ROWS], values[BL_METAL_ROWS];
    float at[BL_METAL_ROWS];
    for (int i = 0; i < BL_METAL_ROWS; i++) {
        nm[i] = at[i] = BL_FIRST_NM + (float)i * (BL_LAST_NM - BL_FIRST_NM) / (BL_METAL_ROWS - 1);
        values[i] = rows[i];
    }
    if (r->object->variant.colour != BL_SPECTRAL)
        return bl_imply_colour(r, bl_rgb_of_samples((bl_samples){at, rows, BL_METAL_ROWS, 1}, false));
    bl_property p = {.name = "value", .kind = BL_PROPERTY_SPECTRUM, .spectrum = {BL_METAL_ROWS, nm, values}};
    return bl_imply_object(r, BL_KIND_texture, "regular", &p, 1);
}

void bl_ask_metal(bl_reading *r, bl_slot *eta, bl_slot *k) {
    const bl_metal *metal = ask_material(r);
    if (!eta->child) bl_adopt_child(r, eta, metal ? imply_index(r, metal->eta) : bl_imply_number(r, 0));
    if (!k->child) bl_adopt_child(r, k, metal ? imply_index(r, metal->k) : bl_imply_number(r, 1));
}
