/* What the factory and the readers of properties share. Everything here throws. */
#pragma once

#include "plugins/factory.h"
#include "plugins/host.h"
#include "plugins/links.h"

struct bl_reading {
    bl_factory *factory;
    bl_node *node;
    bl_object *object;
    const char *asked[48]; /* to suggest in place of a mistyped name */
    uint32_t asked_count;
    uint32_t searched[BL_KIND_COUNT]; /* no earlier property is an unused object of that kind */
    const char *missing; /* a required property. It is reported last, as it may only be mistyped */
};

_Noreturn void bl_wrong_type(const bl_property *property, const char *wanted);

/* Fills a field that is no child or array from its property. */
void bl_read_value(bl_reading *r, const bl_field *field, void *words);
/* Those of remainders.h, for the words of a parameter that `configure` has left as they were read. */
void bl_keep_remainders(bl_reading *r, const bl_field *field);

/* Fills a child's slot from its property, or with what is implied. */
void bl_read_child(bl_reading *r, bl_slot *slot);

/* Reads the objects that are attached to one of its kind. */
void bl_read_attachments(bl_reading *r);

/* Fails if a property is unused or missing. */
void bl_reading_finish(const bl_reading *r);
