/* $BACKLIGHT_DUMP lists, with commas, the passes whose output to show; "all" means every one.
 * It goes to standard error, or with $BACKLIGHT_DUMP_DIR into files there named <function>.<pass>.txt. */
#pragma once

#include "ir/ir.h"

/* With NULL, whether anything is wanted. */
bool bl_dump_wanted(const char *pass);
void bl_dump(const char *func, const char *pass, const char *text, size_t size);

/* Every pass ends with this. It dumps the function, and verifies it if $BACKLIGHT_VERIFY is set. */
void bl_pass_done(const bl_func *func, const char *pass);
