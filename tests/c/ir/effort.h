#pragma once

#include <stdint.h>
#include <stdlib.h>

/* How many random cases to try. $BACKLIGHT_TEST_EFFORT multiplies the usual number. */
static inline uint64_t test_effort(uint64_t usual) {
    const char *effort = getenv("BACKLIGHT_TEST_EFFORT");
    return usual * (effort ? strtoull(effort, NULL, 10) : 1);
}
