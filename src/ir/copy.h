/* Copying IR through the builder, which is how passes rewrite and inline. A copy folds as it goes, and
 * takes only the chosen side of a branch that has become constant. */
#pragma once

#include "ir/build.h"

typedef struct bl_copier bl_copier;

/* Builds something in place of `inst` and binds its results, or returns false to have it copied. */
typedef bool bl_replace_fn(bl_copier *c, const bl_inst *inst);

struct bl_copier {
    bl_builder *b;
    bl_value *map;          /* by the source's ids */
    bl_replace_fn *replace; /* may be NULL */
    void *user;
};

bl_copier bl_copier_new(bl_builder *b, const bl_func *source, bl_replace_fn *replace, void *user);

bl_value bl_copied(bl_copier *c, bl_value source);
bl_values bl_copied_all(bl_copier *c, const bl_value *sources, uint32_t count);
void bl_bind(bl_copier *c, const bl_value *sources, const bl_value *copies, uint32_t count);

/* Emits an instruction like `inst`, which has no regions, on other operands. */
bl_value *bl_emit_like(bl_builder *b, const bl_inst *inst, bl_values args);

/* Emits an `if` or a `switch`, whichever `branch` is, with as many regions. */
bl_value *bl_branch_like(bl_builder *b, const bl_inst *branch, bl_value selector, bl_region **regions);

/* Copies one instruction, offering those inside it to `replace`. */
void bl_copy_inst(bl_copier *c, const bl_inst *inst);

/* Copies a region's instructions to the cursor and gives its yields. Its parameters must be bound. */
bl_values bl_copy_region(bl_copier *c, const bl_region *region);

/* The whole of a simple pass: gives `func` a copy of its body. */
void bl_rewrite(bl_func *func, bl_replace_fn *replace, void *user);

/* Copies the body of `callee` to the cursor and gives its results. */
bl_values bl_inline(bl_builder *b, const bl_func *callee, bl_values args, bl_replace_fn *replace, void *user);

/* The region that an `if` or `switch` runs for a constant selector. */
const bl_region *bl_chosen_region(const bl_inst *branch, uint64_t selector);
