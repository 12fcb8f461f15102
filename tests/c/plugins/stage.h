/* Objects from XML, whose methods run natively behind the calls of interfaces.h. */
#pragma once

#include "plugins/interfaces.h"
#include "plugins/object.h"

typedef void stage_method(void);
void stage_register(const char *ir, const char *name, stage_method *method);

/* The object that one element describes. It lasts until the next call. */
bl_object *stage_load(const char *format, ...) BL_PRINTF(1);

#define REFER(kind, object) ((bl_##kind){0, (object)->number})

/* Writes an EXR file, and returns a "filename" property that names it. */
const char *stage_picture(uint32_t width, uint32_t height, uint32_t channels, const float *pixels);
