/* The fields of BSDFs made of microfacets. */
#pragma once

#include "plugins/bsdfs/bsdf.h"
#include "plugins/microfacet.h"

#define BL_FACET_FIELDS(X) \
    X(BL_SWITCH, uint32_t, distribution, BL_BECKMANN, "Of the facets' normals", \
      .choices = BL_NAMES("beckmann", "ggx")) \
    X(BL_SWITCH, uint32_t, sample_visible, true, "Sample only the facets that are seen", BL_BOOLEAN)

#define BL_ALPHA_RANGE .low = 1e-4F, .high = INFINITY

#define BL_ROUGHNESS_FIELDS(X) \
    BL_FACET_FIELDS(X) \
    X(BL_CHILD, bl_texture, alpha, 0.1, "The roughness", BL_ALPHA_RANGE) \
    X(BL_CHILD, bl_texture, alpha_u, 0, "Or that along the tangent", BL_ALPHA_RANGE, .optional = true) \
    X(BL_CHILD, bl_texture, alpha_v, 0, "And that across it", BL_ALPHA_RANGE, .optional = true)

#define BL_FACETS_AT(m, hit) \
    bl_facets_at((m)->distribution, (m)->sample_visible, (m)->alpha, (m)->alpha_u, (m)->alpha_v, hit)

static inline bl_facets bl_facets_at(uint32_t type, bool visible, bl_texture alpha, bl_texture alpha_u,
                                     bl_texture alpha_v, const bl_hit *hit) {
    if (BL_HAS(alpha_u))
        return bl_facets_of(type, visible, bl_texture_number(alpha_u, *hit),
                            bl_texture_number(alpha_v, *hit));
    float both = bl_texture_number(alpha, *hit);
    return bl_facets_of(type, visible, both, both);
}

/* Checks BL_ROUGHNESS_FIELDS, of which `alpha` is the slot, and gives BL_LOBE_ANISOTROPIC or 0. */
uint32_t bl_ask_roughness(bl_reading *r, bl_slot *alpha);
