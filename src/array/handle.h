/* What a bl_array is, and how the public calls get values out of arrays and results into them. */
#pragma once

#include "array/tape.h"

#include <backlight/array.h>

struct bl_array {
    atomic_uint references;
    bl_array_type type;
    bl_term *term;
    bl_node *node; /* changes only for what a trace scattered into, when that trace ends */
};

/* A value on its way through a formula. Both parts are borrowed, and `node` may be NULL. */
typedef struct bl_taped {
    bl_term *term;
    bl_node *node;
} bl_taped;

static inline bl_taped bl_untaped(bl_term *term) { return (bl_taped){.term = term}; }

bl_type bl_stored_as(bl_array_type type);
bl_array_type bl_float_array_type(bl_type type);

static inline bool bl_holds_floats(bl_array_type type) { return type >= BL_ARRAY_F16; }
static inline bool bl_holds_integers(bl_array_type type) {
    return type > BL_ARRAY_BOOL && type < BL_ARRAY_F16;
}
static inline bool bl_holds_signed(bl_array_type type) { return bl_holds_integers(type) && type % 2 == 1; }

bl_status bl_check_array_type(bl_array_type type);

/* A new array for the caller. Takes over the term, even on failure. */
bl_status bl_adopt_term(bl_array **out, bl_array_type type, bl_term *term);

/* An array's value, with its node unless that is suspended. */
bl_taped bl_take(bl_maker *m, const bl_array *array);

/* These check the type. A NULL mask gives NULL. */
bl_term *bl_take_index(bl_maker *m, const bl_array *index);
bl_term *bl_take_mask(bl_maker *m, const bl_array *mask);
void bl_expect_type(bl_maker *m, const bl_array *array, bl_array_type type, const char *role);

/* A new array for the caller, or NULL after a failure. */
bl_array *bl_wrap(bl_maker *m, bl_array_type type, bl_taped value);

/* Wraps the value and finishes the maker. */
bl_status bl_finish_with(bl_maker *m, bl_array **out, bl_array_type type, bl_taped value);

/* The same, but the result takes the place of *array. */
bl_status bl_finish_in_place(bl_maker *m, bl_array **array, bl_taped value);

/* After a failure these release the results and leave NULLs. The second finishes the maker. */
void bl_drop_if_failed(const bl_maker *m, bl_array **out, size_t count);
bl_status bl_finish_all(bl_maker *m, bl_array **out, size_t count);

bl_term *bl_make_element(bl_maker *m, bl_array_type type, bl_array_number value);
