/* The builder's simplifications. */
#pragma once

#include "ir/build.h"

/* Values that equal the results of `form`, or NULL if it has to be emitted. */
bl_value *bl_fold(bl_builder *b, const bl_inst *form, const bl_type *types);

/* The results of the `if` or `switch` just emitted, bypassing it wherever its regions compute nothing. */
bl_value *bl_fold_branch(bl_builder *b, const bl_inst *branch);
