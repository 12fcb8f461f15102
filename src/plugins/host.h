/* What a plugin's hooks call. Everything here throws. */
#pragma once

#include "formats/description.h"
#include "plugins/kernel.h"
#include "plugins/object.h"

/* --- reading.c: the properties of the object being configured ---
 * A property that nobody asks for is an error. An absent one gives `fallback`. */

/* Of any type, or NULL. */
const bl_property *bl_ask(bl_reading *r, const char *name);
bool bl_ask_boolean(bl_reading *r, const char *name, bool fallback);
int64_t bl_ask_integer(bl_reading *r, const char *name, int64_t fallback, int64_t low, int64_t high);
/* It fits in a float. */
double bl_ask_number(bl_reading *r, const char *name, double fallback);
const char *bl_ask_string(bl_reading *r, const char *name, const char *fallback);
/* The string's position among `choices`, which end with NULL, ignoring case. */
uint32_t bl_ask_choice(bl_reading *r, const char *name, const char *const *choices, uint32_t fallback);
bl_vec3 bl_ask_vector(bl_reading *r, const char *name, bl_vec3 fallback);
/* Affine, and the identity if it is absent. */
bl_transform bl_ask_transform(bl_reading *r, const char *name);
/* Sets the object's `path` from "filename". */
void bl_ask_file(bl_reading *r);
/* Puts the tensor `name` in the slot, with its shape and its gradient and without a copy. False if there is
 * none. */
bool bl_ask_tensor(bl_reading *r, const char *name, bl_slot *slot);

/* The property's place if it is given, or else the object's. */
bl_place bl_place_of(const bl_reading *r, const char *name);
void bl_forbid_both(bl_reading *r, const char *one, const char *other);

/* --- children.c: the objects within it ---
 * What these return is borrowed until it is adopted, and may not be loaded before the holder's `update`. The
 * table reads a BL_CHILD of any kind by its name, or else takes the next object of that kind. */

/* The next object of that kind within this one, whatever it is called, or NULL. */
bl_object *bl_ask_object(bl_reading *r, bl_kind kind);
/* The same, with its id, or NULL if it has none, and the name of its property. Either may be NULL. */
bl_object *bl_ask_named_object(bl_reading *r, bl_kind kind, const char **id, const char **name);
/* Which of two kinds the next object of either has. */
bl_kind bl_next_kind(const bl_reading *r, bl_kind one, bl_kind other);
/* Reads the property `name` as the table would for the slot's field. NULL if there is none. */
bl_object *bl_ask_child(bl_reading *r, const bl_slot *slot, const char *name);
/* An object that the description only implies. The properties are for its plugin to read. */
bl_object *bl_imply_object(bl_reading *r, bl_kind kind, const char *type, bl_property *properties,
                           uint32_t count);
/* A texture that is one number. */
bl_object *bl_imply_number(bl_reading *r, double value);
/* And one that is any colour. */
bl_object *bl_imply_colour(bl_reading *r, bl_vec3 rgb);
/* Loads what it has been given so far, which it may then read, or edit (edit.h). */
void bl_load_children(bl_reading *r);
/* Fills an empty slot, unless `child` is NULL. */
void bl_adopt_child(bl_reading *r, bl_slot *slot, bl_object *child);
/* Adopts all the objects of a kind as members, named by their ids or else `prefix` and their position. */
void bl_ask_members(bl_reading *r, bl_kind kind, const char *prefix);

/* --- object.c: these need no reading, and so serve in `load` too --- */

/* The name is copied. If it is empty, the member has no keys here. */
void bl_adopt_member(bl_object *holder, bl_object *member, const char *name);
/* A new member, with its fields at their initial values and no children. The caller fills it in: its hooks
 * run only after edits. */
bl_object *bl_new_member(bl_object *holder, const bl_plugin *plugin, const char *name);

/* --- refraction.c --- */

#define BL_LEAST_ETA 1e-3F
#define BL_GREATEST_ETA 1e3F

/* "int_ior" over "ext_ior", each a number or a material's name. They fall back to `interior` and air. */
float bl_ask_eta(bl_reading *r, float interior);

/* --- slot.c: arrays --- */

/* Gives the slot a new array of zeros, in the shape it had. The old one is good until the end of an edit, but
 * not when loading. Unless the edit gave the slot, it loses its `source`. */
void *bl_slot_renew(bl_slot *slot, size_t count, size_t size);
/* The same with a copy of `count` words. With NULL the slot has no array. */
void bl_slot_fill(bl_slot *slot, const void *words, size_t count);
/* Evaluates `array`, and shares its memory, which nothing may write. If attached, it is the `source` too. */
void bl_slot_share(bl_slot *slot, bl_array *array);
/* Takes over `source`, which has the slot's values. NULL, or one that is not attached, leaves it none. */
void bl_slot_set_source(bl_slot *slot, bl_array *source);

/* Its position, or `count` if all are finite. */
size_t bl_first_not_finite(const float *values, size_t count);

/* In `update`: whether what is derived from the slot has to be derived again. */
static inline bool bl_is_stale(const bl_slot *slot, const bl_slot *edited) {
    return !edited || slot->changed;
}

/* --- transform.c --- */

/* Whether the transform's axes are square to each other and of one length, which goes in `scale`. */
bool bl_transform_is_similarity(const bl_transform *t, float *scale);
float bl_transform_determinant(const bl_transform *t);

/* --- picture.c --- */

typedef struct bl_picture_form {
    bool raw, coloured; /* sRGB is not undone; grey becomes three channels */
    bl_uint2 least;     /* a smaller one has its last row and column repeated */
    uint32_t margin;    /* columns of zeros on either side */
} bl_picture_form;

/* Asks for "filename", or else for a picture in memory, "bitmap" or "data", which goes in the slot. */
void bl_ask_picture(bl_reading *r, bl_slot *slot);
/* Leaves the picture in the slot, with 1 or 3 channels, and returns its size without the margin. It is the
 * file, or with `path` NULL the one that the slot has, whose memory stays shared if it is in form already. */
bl_uint2 bl_load_picture(bl_slot *slot, const char *path, bl_picture_form form);

/* --- writing.c: the properties of the object being saved --- */

void bl_write_property(bl_writing *w, bl_property property);
void bl_write_number(bl_writing *w, const char *name, float value);
void bl_write_integer(bl_writing *w, const char *name, int64_t value);
void bl_write_nothing(bl_writing *w, const char *name);
/* If the slot is edited, makes it, without its margin, the object's file. */
void bl_write_picture(bl_writing *w, const bl_slot *slot, uint32_t margin);
/* Makes these bytes, which must last, the object's file. It is named after the slot's key. */
void bl_write_file(bl_writing *w, const bl_slot *slot, const char *ending, const void *bytes, size_t size);
