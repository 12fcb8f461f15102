#include "render/entries/entry.h"

BL_ENTRY(float, eval, uint32_t id, float x) { return bl_filter_eval(bl_filter_of(id), x); }
