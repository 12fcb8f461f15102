/* Decimal numbers in and out, whatever the process's locale. */
#pragma once

#include "base/status.h"

/* Each reads the number at the very start of NUL-terminated `text`, and returns its end, or NULL if there is
 * none. Reals are correctly rounded, and may be infinite or NaN; an integer that overflows is no number. */
const char *bl_scan_double(double *out, const char *text);
const char *bl_scan_integer(int64_t *out, const char *text);

typedef struct bl_number_text {
    char text[32];
} bl_number_text;

/* Few digits that read back as exactly `value`. */
bl_number_text bl_print_double(double value);
/* The same for a reader that rounds to float: 0.1f is "0.1". */
bl_number_text bl_print_float(float value);
