/* A benchmark is one file that defines these. It is compiled twice: by clang, to time `objective`, and by
 * backlight cc, to time its gradient. */
#pragma once

#include <stddef.h>

/* Makes the data, and says how many parameters there are. */
size_t prepare(void);

/* A parameter's starting value, from a number between -1 and 1. */
double initial(size_t index, double noise);

double objective(const double *parameters);

/* Seeded, between -1 and 1. */
double noise(void);
