/* C of the caller's own, compiled while the program runs. It needs clang, and the program `backlight-cc`,
 * which is looked for beside this library or command and then on the PATH. */
#ifndef BACKLIGHT_EXTEND_H
#define BACKLIGHT_EXTEND_H

#include "object.h"

/* Adds the plugin in that file, which is written like a built-in one (docs/writing-plugins.md). Scenes loaded
 * from then on can name it. One loaded before under that name is replaced, though its objects live on.
 * `out` may be NULL. Call it while nothing is being loaded.
 * Fails with BL_IO, or with BL_INVALID and the compiler's message. */
BL_API bl_status bl_load_plugin(bl_plugin_info *out, const char *path);

#endif
