/* Between the public API's recipes and a description's nodes. Everything here throws. */
#pragma once

#include "plugins/factory.h"

/* Fills the factory's empty document from a recipe, whose root has the tag `tag`, or with BL_TAG_COUNT that
 * of its type. */
void bl_describe_recipe(bl_factory *factory, const bl_recipe *recipe, bl_tag tag);

/* The node's properties as items, with its objects made. They live in the factory's arena. */
bl_recipe bl_recipe_of(bl_factory *factory, const bl_node *node);
