/* The kinds of objects, as the public calls name them. Both fail with BL_INVALID for an unknown one. */
#pragma once

#include "plugins/object.h"

bl_status bl_read_kind(bl_kind *out, const char *name);
/* From names between spaces to bits. */
bl_status bl_read_kinds(uint32_t *out, const char *names);
