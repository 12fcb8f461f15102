/* The structure of a scene: which of its objects can share code, and where their records lie.
 *
 * An object's record is followed by those of its children, so one index finds a whole material. Objects are
 * of one class if they differ only in the words that are loaded. */
#pragma once

#include "base/arena.h"
#include "plugins/object.h"

typedef enum bl_word_source {
    BL_WORD_LOADED,
    BL_WORD_ACTIVE,   /* loaded, and it needs a gradient */
    BL_WORD_CONSTANT, /* it is `value` */
    BL_WORD_OFFSET,   /* it is the record's index plus `value` */
    BL_WORD_POOLED,   /* it is element `value` of the buffer `pool` */
    BL_WORD_INDIRECT, /* it is the element of that buffer whose index is loaded */
} bl_word_source;

typedef struct bl_word {
    bl_word_source source;
    uint32_t value, pool;
} bl_word;

/* A child's key is a constant: its class's place in the list, with this bit. A root is an object that kernels
 * refer to by a table, and its key is chosen at run time among the root classes of its kind. */
#define BL_CHILD_KEY 0x40000000U

/* The `form` of a bl_block: whether it is active, and above that bit the handle of its pool, if it has one.
 */
enum { BL_FORM_ACTIVE = 1, BL_FORM_POOL_SHIFT = 1 };

typedef struct bl_class {
    const bl_plugin *plugin;
    bl_word *words;
    uint32_t size; /* in words, with the children */
    uint32_t root_count, root_key;
    uint32_t index; /* of the record, if there is just one root */
    bool given;     /* it is that of the recipe's given object, and of no other */
} bl_class;

/* A row of a kind's directory, which finds a root by the row of its id. */
typedef struct bl_directory_row {
    uint32_t id, key, index;
} bl_directory_row;

typedef struct bl_classes {
    BL_LIST(bl_class) list;
    BL_LIST(uint32_t) roots[BL_KIND_COUNT]; /* by key */
    uint32_t left_out;                      /* the kinds of a scene's objects that are missing, as bits */
} bl_classes;
