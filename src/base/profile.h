/* Adding to the profile of <backlight/profile.h>. While none is being taken, each call costs a load. */
#pragma once

#include "base/text.h"

#include <backlight/profile.h>

bool bl_profile_is_on(void);

/* Seconds from some fixed moment. */
double bl_clock(void);

/* Timers nest, and each reads only the time that those within it have not. */
typedef struct bl_timer {
    double start; /* 0 if no profile was being taken */
    double claimed;
} bl_timer;

bl_timer bl_timer_start(void);
double bl_timer_stop(bl_timer timer);

/* These copy the names. If memory runs out, it is bl_profile_stop that fails. */
void bl_profile_add(const char *kernel, const char *stage, uint64_t elements, double seconds);
void bl_profile_add_compile(const char *kernel, const char *reason, double seconds);

/* Stops the timer, and adds what it reads. */
void bl_profile_note(bl_timer timer, const char *kernel, const char *stage, uint64_t elements);

/* --- profile_text.c --- */

void bl_profile_print(bl_text *out, const bl_profile *profile);
