/* What the factory and the readers of properties share. Everything here throws. */
#pragma once

#include "plugins/factory.h"
#include "plugins/host.h"

struct bl_reading {
    bl_factory *factory;
    bl_node *node;
    bl_object *object;
    const char *asked[48]; /* to suggest in place of a mistyped name */
    uint32_t asked_count;
    const char *missing; /* a required property. It is reported last, as it may only be mistyped */
};

_Noreturn void bl_wrong_type(const bl_property *property, const char *wanted);

/* Fills a field that is no child or array from its property. */
void bl_read_value(bl_reading *r, const bl_field *field, void *words);

/* Fails if a property is unused or missing. */
void bl_reading_finish(const bl_reading *r);
