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
/* The next object of that kind within this one, whatever it is called, or NULL. */
bl_object *bl_ask_object(bl_reading *r, bl_kind kind);

/* The property's place if it is given, or else the object's. */
bl_place bl_place_of(const bl_reading *r, const char *name);
void bl_forbid_both(bl_reading *r, const char *one, const char *other);
void bl_adopt_child(bl_reading *r, bl_slot *slot, bl_object *child);

/* --- refraction.c --- */

#define BL_LEAST_ETA 1e-3F
#define BL_GREATEST_ETA 1e3F

/* "int_ior" over "ext_ior", each a number or a material's name. They fall back to `interior` and air. */
float bl_ask_eta(bl_reading *r, float interior);
void bl_write_eta(bl_writing *w, float eta);

/* --- object.c: arrays and transforms --- */

/* Gives the slot a new array of zeros. An old one is left to the edit under way, which frees it. */
void *bl_slot_renew(bl_slot *slot, size_t count, size_t size);

static inline bool bl_is_stale(const bl_slot *slot, const bl_slot *edited) {
    return !edited || edited == slot;
}

/* Whether the transform's axes are square to each other and of one length, which goes in `scale`. */
bool bl_transform_is_similarity(const bl_transform *t, float *scale);
float bl_transform_determinant(const bl_transform *t);

/* --- picture.c --- */

typedef struct bl_picture_form {
    bool raw, coloured; /* sRGB is not undone; grey becomes three channels */
    bl_uint2 least;     /* a smaller one has its last row and column repeated */
    uint32_t margin;    /* columns of zeros on either side */
} bl_picture_form;

/* Reads a file into the slot, without alpha, and returns its size without the margin. */
bl_uint2 bl_load_picture(bl_slot *slot, const char *path, bl_picture_form form);

/* --- writing.c: the properties of the object being saved --- */

void bl_write_property(bl_writing *w, bl_property property);
void bl_write_number(bl_writing *w, const char *name, float value);
void bl_write_integer(bl_writing *w, const char *name, int64_t value);
void bl_write_nothing(bl_writing *w, const char *name);
/* If the slot is edited, makes it, without its margin, the object's file. */
void bl_write_picture(bl_writing *w, const bl_slot *slot, uint32_t margin);
