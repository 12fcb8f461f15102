/* What a plugin's file includes. The file has one table of fields, from which come its record, its
 * parsing and its parameters; scalar functions on that record; and any hooks that run on the host.
 *
 *     #define FIELDS(X) X(BL_CHILD, bl_texture, reflectance, 0.5, "The albedo")
 *     BL_RECORD(diffuse, FIELDS);
 *     ...
 *     BL_BSDF_METHODS(diffuse, albedo, eval, sample)
 *     BL_PLUGIN(bsdf, diffuse, .doc = "A Lambertian surface"); */
#pragma once

#include "plugins/host.h"
#include "plugins/interfaces.h"

#include <float.h>
#include <stddef.h>

/* A row is X(role, type, name, initial value, "doc", any further members of bl_field). */
#define BL_RECORD_MEMBER(role_, type_, name_, ...) type_ name_;
#define BL_FIELD_NUMBER(role_, type_, name_, ...) BL_NUMBER_OF_##name_,
#define BL_FIELD_ROW(role_, type_, name_, initial_, ...) \
    {.name = #name_, \
     .role = (role_), \
     .type = BL_FIELD_TYPE(type_), \
     .offset = offsetof(bl_this_record, name_) / 4, \
     .words = sizeof(type_) / 4, \
     .initial = (initial_), \
     .doc = __VA_ARGS__},

#define BL_FIELD_TYPE(type_) \
    _Generic((type_ *)0, \
        float *: BL_FIELD_FLOAT, \
        int32_t *: BL_FIELD_INTEGER, \
        uint32_t *: BL_FIELD_INTEGER, \
        bl_uint2 *: BL_FIELD_INTEGER, \
        bl_float3 *: BL_FIELD_FLOAT3, \
        bl_transform *: BL_FIELD_TRANSFORM, \
        bl_uv_transform *: BL_FIELD_UV_TRANSFORM, \
        bl_block *: BL_FIELD_ARRAY, \
        bl_texture *: BL_FIELD_TEXTURE, \
        bl_volume *: BL_FIELD_VOLUME, \
        bl_bsdf *: BL_FIELD_BSDF, \
        bl_integrator *: BL_FIELD_INTEGRATOR, \
        bl_shape *: BL_FIELD_SHAPE, \
        bl_phase *: BL_FIELD_PHASE)

/* Further members for a row. */
#define BL_UNIT_RANGE .low = 0, .high = 1
#define BL_NOT_NEGATIVE .low = 0, .high = INFINITY
#define BL_POSITIVE .low = FLT_MIN, .high = INFINITY
#define BL_BOOLEAN .boolean = true
#define BL_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

#define BL_RECORD_TYPE(name, FIELDS) \
    typedef struct name { \
        FIELDS(BL_RECORD_MEMBER) \
    } name; \
    typedef name bl_this_record; \
    enum { FIELDS(BL_FIELD_NUMBER) BL_THIS_FIELD_COUNT }

#define BL_RECORD(name, FIELDS) \
    BL_RECORD_TYPE(name, FIELDS); \
    __attribute__((unused)) static const bl_field bl_these_fields[] = {FIELDS(BL_FIELD_ROW)}

#define BL_SLOT(object, name) (&(object)->slots[BL_NUMBER_OF_##name])

#ifdef BL_KERNEL
#define BL_PLUGIN_LINKAGE(symbol) __attribute__((unused)) static const bl_plugin symbol
#else
#define BL_PLUGIN_LINKAGE(symbol) \
    extern const bl_plugin symbol; \
    const bl_plugin symbol
#endif

#define BL_PLUGIN_WITH(kind_, name_, fields_, ir_, ...) \
    BL_PLUGIN_LINKAGE(bl_##kind_##_##name_##_plugin) = {.kind = BL_KIND_##kind_, \
                                                        .name = #name_, \
                                                        .fields = fields_, \
                                                        .field_count = BL_THIS_FIELD_COUNT, \
                                                        .words = sizeof(bl_this_record) / 4, \
                                                        .ir = ir_, \
                                                        .digest = (_Atomic uint64_t[2]){0}, \
                                                        __VA_ARGS__}

/* The rest are further members of bl_plugin. The build embeds the file's IR as bl_<kind>_<name>_ir. */
#define BL_PLUGIN(kind_, name_, ...) \
    extern const char bl_##kind_##_##name_##_ir[]; \
    BL_PLUGIN_WITH(kind_, name_, bl_these_fields, bl_##kind_##_##name_##_ir, __VA_ARGS__)

/* One without methods. */
#define BL_HOST_PLUGIN(kind_, name_, ...) BL_PLUGIN_WITH(kind_, name_, bl_these_fields, "", __VA_ARGS__)
