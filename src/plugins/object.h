/* Plugins and their instances, as the host sees them. */
#pragma once

#include "base/status.h"

typedef enum bl_kind {
    BL_KIND_texture,
    BL_KIND_bsdf,
    BL_KIND_emitter,
    BL_KIND_shape,
    BL_KIND_sensor,
    BL_KIND_filter,
    BL_KIND_integrator,
    BL_KIND_film,
    BL_KIND_sampler,
    BL_KIND_COUNT,
} bl_kind;

/* "texture", "bsdf" ...: what comes before the dot in a call through an interface. */
const char *bl_kind_name(bl_kind kind);

enum bl_field_role {
    BL_DERIVED = 0,     /* a hook sets it */
    BL_PARSED = 1 << 0, /* from the property of its name */
    BL_PARAM = 1 << 1,  /* it has a key, and can be edited */
    BL_FIXED = 1 << 2,  /* it is a constant in generated code, and so part of the structure */
    BL_VALUE = BL_PARSED | BL_PARAM,
    BL_SWITCH = BL_PARSED | BL_FIXED,
    BL_CHILD = BL_PARSED,
};

typedef enum bl_field_type {
    BL_FIELD_FLOAT,
    BL_FIELD_INTEGER,
    BL_FIELD_FLOAT3,
    BL_FIELD_TRANSFORM,
    BL_FIELD_ARRAY,
    BL_FIELD_TEXTURE, /* from here on, children */
    BL_FIELD_BSDF,
    BL_FIELD_SHAPE,
} bl_field_type;

/* A record is made of 32-bit words. */
typedef struct bl_field {
    const char *name;
    uint32_t role;
    bl_field_type type;
    uint32_t offset, words;
    double initial;
    const char *doc;
    const char *refusal; /* why a parameter has no gradient, or NULL */
} bl_field;

static inline bool bl_field_is_child(const bl_field *field) { return field->type >= BL_FIELD_TEXTURE; }

typedef struct bl_object bl_object;

/* What a shape offers to rays, in world space. It is the shape's own memory. */
typedef struct bl_outline {
    uint32_t count; /* of triangles or boxes */
    uint32_t vertex_count;
    const float *positions; /* triangles */
    const uint32_t *faces;
    const float *boxes; /* or the bounds, lower then upper, of what its `intersect` method takes */
} bl_outline;

typedef struct bl_plugin {
    bl_kind kind;
    const char *name, *doc;
    const bl_field *fields;
    uint32_t field_count, words;
    const char *ir; /* its methods. Plugins that share them, and `fields`, share generated code too */
    bl_outline (*outline)(const bl_object *shape);
} bl_plugin;

/* What a field holds outside the record. */
typedef struct bl_slot {
    bl_object *child; /* may be NULL */
    void *data;       /* an array's words; may be NULL */
    size_t count;
} bl_slot;

struct bl_object {
    const bl_plugin *plugin;
    bl_place place;
    uint32_t number; /* in the scene's list */
    void *record;    /* but for the words of children and arrays, which are filled in when it is rendered */
    bl_slot *slots;  /* one for each field */
};
