/* Included before a plugin's source, with KIND and IR defined, this registers its methods with the stage. */
#pragma once

#include "plugins/plugin.h"
#include "plugins/stage.h"

#define ARGUMENTS_texture_eval hit
#define ARGUMENTS_bsdf_eval hit, wo
#define ARGUMENTS_bsdf_sample hit, u
#define ARGUMENTS_bsdf_scatter hit, wo, u
#define ARGUMENTS_bsdf_respond hit, wo, u
#define ARGUMENTS_emitter_eval light
#define ARGUMENTS_emitter_sample from, u
#define ARGUMENTS_emitter_illuminate from, u
#define ARGUMENTS_emitter_meet from, light
#define ARGUMENTS_shape_intersect ray, primitive
#define ARGUMENTS_shape_surface ray, primitive, crossing
#define ARGUMENTS_shape_sample from, u
#define ARGUMENTS_shape_pdf from, light
#define ARGUMENTS_sensor_ray position
#define ARGUMENTS_filter_eval x
#define PASTE_ARGUMENTS(kind, name) ARGUMENTS_##kind##_##name
#define ARGUMENTS(kind, name) PASTE_ARGUMENTS(kind, name)

extern const char IR[];

#undef BL_METHOD
#define BL_METHOD(result, name, record, ...) \
    static result method_##name(record, __VA_ARGS__); \
    static result call_##name(const void *words, __VA_ARGS__) { \
        return method_##name(*(const bl_this_record *)words, ARGUMENTS(KIND, name)); \
    } \
    __attribute__((constructor)) static void register_##name(void) { \
        stage_register(IR, #name, (stage_method *)call_##name); \
    } \
    static result method_##name(record, __VA_ARGS__)

/* The library has the plugin itself. */
#undef BL_PLUGIN_LINKAGE
#define BL_PLUGIN_LINKAGE(symbol) __attribute__((unused)) static const bl_plugin symbol
