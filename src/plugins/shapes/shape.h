/* What shapes share. */
#pragma once

#include "plugins/interfaces/edge_kinds.h"
#include "plugins/interfaces/motion.h"
#include "plugins/outline.h"
#include "plugins/plugin.h"
#include "plugins/warp.h"

#define BL_MOVES_SHAPE .moves = BL_MOVES_EDGES

/* For a shape that has the methods of interfaces/edge.h: the kinds of its edges, and its pieces. */
#define BL_EDGE_FIELDS(X, kinds, pieces) \
    X(BL_VALUE | BL_HOST, float, silhouette_sampling_weight, 1, \
      "How often its edges are sampled, beside those of other shapes", BL_NOT_NEGATIVE, \
      .refusal = "it changes the noise, and not the picture") \
    X(BL_HOST, uint32_t, edge_kinds, kinds, "bl_edge_kind") \
    X(BL_DERIVED, uint32_t, piece_count, pieces, "Of its silhouette")

/* For a shape of one primitive. Its record has these fields, and its plugin this outline. */
#define BL_BOX_FIELDS(X) \
    X(BL_HOST, bl_float3, lower, 0, "Its bounds") \
    X(BL_HOST, bl_float3, upper, 0, "Its bounds")

static inline bl_outline bl_one_box(const bl_object *object) {
    return (bl_outline){.count = 1, .boxes = bl_object_words(object, "lower")};
}

/* How far the image of the unit circle in x and y reaches along each axis. */
static inline bl_vec3 bl_circle_reach(const bl_transform *t) {
    bl_vec3 x = bl_column(t, 0), y = bl_column(t, 1), square = x * x + y * y;
    return (bl_vec3){sqrtf(square.x), sqrtf(square.y), sqrtf(square.z)};
}

static inline void bl_warn_of(const bl_object *object, const char *message) {
    bl_set_error("%s", message);
    bl_place_error(object->place);
    bl_log(BL_LOG_WARNING, "%s", bl_last_error());
}

static inline void bl_need_inverse(const bl_object *object, const bl_transform *t) {
    bl_affine a = bl_affine_of(t);
    bl_transform inverse = bl_inverse_of(&a);
    for (int k = 0; k < 4; k++)
        if (!isfinite(bl_length(bl_column(&inverse, k)) + bl_length(bl_column(t, k))))
            bl_throw(BL_INVALID, "the %s is flattened, or is too large or far away", object->plugin->name);
}

/* In [0, 1], from x towards y. On the axis it is 0, and has no derivative. */
static inline float bl_turn_of(float x, float y) {
    bool on_axis = (x == 0) & (y == 0);
    float turn = atan2f(on_axis ? 0 : y, on_axis ? 1 : x) * (BL_INV_PI / 2);
    return turn < 0 ? turn + 1 : turn;
}

/* The same as (cosine, sine), and the distance from the axis. */
typedef struct bl_bearing {
    bl_vec2 direction;
    float radius;
} bl_bearing;

static inline bl_bearing bl_bearing_of(float x, float y) {
    bool on_axis = !(x * x + y * y > 0x1p-120f);
    bl_vec2 v = on_axis ? (bl_vec2){1, 0} : (bl_vec2){x, y};
    float radius = sqrtf(v.x * v.x + v.y * v.y);
    return (bl_bearing){v / radius, on_axis ? 0 : radius};
}
