/* Scenes from text, and their parameters by key. */
#pragma once

#include "render/scene/scene.h"
#include "support/harness.h"

#include <math.h>
#include <string.h>

/* `body` starts on line 2 of scene.xml, beside mesh.obj, a fold of two faces, and picture.exr, of 4 × 3. */
const char *scene_write(const char *body);
bl_status scene_load_file(bl_scene **out, const char *path, const bl_load_options *options);
bl_scene *scene_of(const char *body);

/* One of every plugin, with and without ids. */
extern const char scene_of_everything[];

bl_param scene_param(const bl_scene *scene, const char *key);
const float *scene_floats(const bl_scene *scene, const char *key);
bl_status scene_set(bl_scene *scene, const char *key, const void *values);
/* A float of the record that holds the parameter `key`. */
float scene_derived(const bl_scene *scene, const char *key, const char *field);

/* Of every record and array, derived ones too. */
uint64_t scene_hash(const bl_scene *scene);

/* As test_fail_each_allocation, without the buffers that arrays keep for reuse. */
void scene_fail_each_allocation(bl_status (*attempt)(void *), void *user);

#define FLOATS(...) ((const float[]){__VA_ARGS__})
#define WORDS(...) ((const uint32_t[]){__VA_ARGS__})
#define MESH "<string name='filename' value='mesh.obj'/>"
#define PICTURE "<string name='filename' value='picture.exr'/>"
