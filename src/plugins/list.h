/* An array that a scene gives as a string of numbers. These are for hooks, and throw. */
#pragma once

#include "plugins/host.h"

/* Fills the slot from the property, whose numbers are between commas or spaces. Absent, it is empty. */
void bl_ask_list(bl_reading *r, const char *name, bl_slot *slot);
/* If the slot is edited, makes it that property. */
void bl_write_list(bl_writing *w, const char *name, const bl_slot *slot);
