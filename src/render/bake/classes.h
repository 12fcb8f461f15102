/* The structure of a scene: which of its objects can share code, and where their records lie.
 *
 * An object's record is followed by those of its children, so one index finds a whole material. Objects are
 * of one class if they differ only in the words that are loaded. */
#pragma once

#include "render/scene/scene.h"

typedef enum bl_word_source {
    BL_WORD_LOADED,
    BL_WORD_ACTIVE,   /* loaded, and it needs a gradient */
    BL_WORD_CONSTANT, /* it is `value` */
    BL_WORD_OFFSET,   /* it is the record's index plus `value` */
} bl_word_source;

typedef struct bl_word {
    bl_word_source source;
    uint32_t value;
} bl_word;

/* A child's key is a constant: its class's place in the list, with this bit. A root is an object that the
 * scene refers to itself, and its key is chosen at run time among the root classes of its kind. */
#define BL_CHILD_KEY 0x40000000U

typedef struct bl_class {
    const bl_plugin *plugin;
    const bl_word *words;
    uint32_t size; /* in words, with the children */
    uint32_t root_count, root_key;
    uint32_t index; /* of the record, if there is just one root */
} bl_class;

typedef struct bl_classes {
    bl_arena *arena;
    float ***gradients; /* by object and then field: where a gradient is wanted. Either may be NULL */
    uint32_t *of;       /* by object: its class plus one, or 0 if that has not been asked for */
    BL_LIST(bl_class) list;
    BL_LIST(uint32_t) roots[BL_KIND_COUNT]; /* by key */
} bl_classes;

static inline float *bl_gradient_of(const bl_classes *classes, const bl_object *object, uint32_t field) {
    return classes->gradients[object->number] ? classes->gradients[object->number][field] : NULL;
}

/* Adds the class if it is new. Throws. */
uint32_t bl_class_of(bl_classes *classes, const bl_object *object);
