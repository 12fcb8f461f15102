/* What the steps of a bake share. They all throw. */
#pragma once

#include "render/bake/bake.h"

/* What is known of an object that takes part. */
typedef struct bl_member {
    const bl_object *object;
    const bl_object *acting; /* whose record and arrays are used: itself, or the stand-in of a foreign one */
    uint32_t *inputs;        /* by field: one more than its active input, or 0. May be NULL */
    uint32_t class;          /* one more than its place in the list, or 0 */
    bool is_root;
    uint32_t index;  /* of a root's record */
    uint32_t *words; /* its record as it is baked, once that is known */
} bl_member;

typedef struct bl_baker {
    bl_baked *out;
    bl_arena *arena;
    const bl_bake_plan *recipe;
    bl_member **members; /* a hash table */
    uint32_t member_count, capacity;
    BL_LIST(bl_member *) roots, classified;
    bl_kind root; /* of the one being added */
    bool finds_shapes, has_foreign;
} bl_baker;

/* --- members.c --- */

bl_member *bl_member_of(bl_baker *k, const bl_object *object);
/* Keeps a reference for as long as the bake lasts. The first takes one over. */
bl_array *bl_baker_adopt(bl_baker *k, bl_array *array);
bl_array *bl_baker_hold(bl_baker *k, bl_array *array);
uint32_t bl_baker_add_handle(bl_baker *k, bl_array *array, const void *data);
void *bl_baker_add_table(bl_baker *k, uint32_t handle, size_t count, size_t size);

/* --- classes.c --- */

/* Adds the class if it is new. The pointer is good until another is. */
bl_class *bl_class_of(bl_baker *k, bl_member *member);
void bl_want_gradient(bl_baker *k, bl_wanted wanted);

/* --- stand_in.c --- */

/* An ordinary object whose methods are those that the foreign one has now. */
const bl_object *bl_stand_in(bl_baker *k, const bl_object *object);

/* --- edged.c --- */

/* Once the roots are known, and before records are copied. It refuses what moves a shape that has no edges.
 */
void bl_list_edged(bl_baker *k);

/* --- pools.c --- */

/* In place of handles for each object, lays the arrays and active values of each class in pools. */
void bl_plan_pools(bl_baker *k);

/* --- scene_tables.c --- */

/* Calls bl_add_root for the scene's objects of those kinds; and later, once they are placed, writes its
 * tables. */
void bl_add_scene_roots(bl_baker *k, uint32_t kinds);
void bl_write_scene_tables(bl_baker *k);

/* --- boundaries.c: likewise for the scene's media --- */

void bl_add_media(bl_baker *k);
void bl_write_boundaries(bl_baker *k);

/* --- polarisation.c --- */

/* Once every object has its class. */
void bl_settle_polarisation(bl_baker *k);

/* --- placing.c --- */

/* Once the table is complete. Until then an array that lies only on the card has no address there. */
void bl_place_tables(bl_baker *k);

/* --- bake.c --- */

void bl_add_root(bl_baker *k, const bl_object *object);

/* The key and index of a root. For NULL, or an object that is left out, they are those of none. */
bl_uint2 bl_root_reference(bl_baker *k, const bl_object *object);
#define BL_REFER(kind, k, object) __builtin_bit_cast(bl_##kind, bl_root_reference(k, object))
