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

/* --- The functions of a file of kernel C (docs/kernel-c.md), as operations on arrays --- */

typedef struct bl_c_file bl_c_file;

/* Fails as bl_load_plugin does. */
BL_API bl_status bl_c_file_load(bl_c_file **out, const char *path);
BL_API void bl_c_file_release(bl_c_file *file);

/* The name of a function that it defines, and how many results that has. NULL past the last. */
BL_API const char *bl_c_file_function(size_t *result_count, const bl_c_file *file, size_t function);

/* Calls it in each lane, lazily and differentiably. Structs and vectors count as their scalars, in order.
 * An argument for a number is converted to its type. One for a pointer is the whole array, which is checked
 * on every access; if the function writes to it, it is released and replaced, as by a scatter. Integer
 * results are signed. `out` has room for the results. Fails with BL_INVALID, or with BL_UNSUPPORTED for a
 * function that is recursive or calls one without a body. */
BL_API bl_status bl_c_file_call(bl_array **out, bl_c_file *file, size_t function, bl_array **args,
                                size_t count);

#endif
