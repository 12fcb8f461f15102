/* Indices of refraction, by number or by name. */
#include "plugins/host.h"

/* At 589 nm; the names and figures that Mitsuba's scenes rely on. */
#define MATERIALS(X) \
    X("acetone", 1.36) \
    X("acrylic glass", 1.49) \
    X("air", 1.000277) \
    X("amber", 1.55) \
    X("benzene", 1.501) \
    X("bk7", 1.5046) \
    X("bromine", 1.661) \
    X("carbon dioxide", 1.00045) \
    X("carbon tetrachloride", 1.461) \
    X("diamond", 2.419) \
    X("ethanol", 1.361) \
    X("fused quartz", 1.458) \
    X("glycerol", 1.4729) \
    X("helium", 1.000036) \
    X("hydrogen", 1.000132) \
    X("pet", 1.575) \
    X("polypropylene", 1.49) \
    X("pyrex", 1.47) \
    X("silicone oil", 1.52045) \
    X("sodium chloride", 1.544) \
    X("vacuum", 1) \
    X("water", 1.333) \
    X("water ice", 1.31)
#define NAME(name, index) name,
#define INDEX(name, index) index,

static const char *const names[] = {MATERIALS(NAME) NULL};
static const float indices[] = {MATERIALS(INDEX)};

static float ask_index(bl_reading *r, const char *name, float fallback) {
    const bl_property *p = bl_ask(r, name);
    if (p && p->kind == BL_PROPERTY_STRING) return indices[bl_ask_choice(r, name, names, 0)];
    float index = (float)bl_ask_number(r, name, fallback);
    if (index <= 0)
        bl_throw_at(BL_INVALID, bl_place_of(r, name), "\"%s\" is %g, and must be positive", name, index);
    return index;
}

float bl_ask_eta(bl_reading *r, float interior) {
    float eta = ask_index(r, "int_ior", interior) / ask_index(r, "ext_ior", 1.000277F);
    if (eta < BL_LEAST_ETA || eta > BL_GREATEST_ETA)
        bl_throw_at(BL_INVALID, bl_place_of(r, "int_ior"),
                    "int_ior / ext_ior is %g, and must lie in [%g, %g]", eta, BL_LEAST_ETA, BL_GREATEST_ETA);
    return eta;
}
