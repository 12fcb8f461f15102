/* Where the time goes: by kernel and stage, and for each compile its cost and its reason.
 *
 *     bl_profile *profile;
 *     bl_profile_start();
 *     bl_scene_render(&image, scene, NULL);
 *     if (bl_profile_stop(&profile) == BL_OK) fputs(profile->text, stderr);
 *     bl_profile_release(profile); */
#ifndef BACKLIGHT_PROFILE_H
#define BACKLIGHT_PROFILE_H

#include "core.h"

/* Times are on the wall clock: that of a stage is the mean over the threads that shared it. No time is in two
 * rows, unless several of the caller's own threads are at work. */
typedef struct bl_profile_row {
    const char *kernel, *stage;
    uint64_t runs;     /* launches, or passes over the film */
    uint64_t elements; /* lanes, paths or rays; 0 where there are none to count */
    double seconds;
} bl_profile_row;

typedef struct bl_profile_compile {
    const char *kernel, *reason;
    double seconds;
} bl_profile_compile;

typedef struct bl_profile {
    double seconds;             /* from the start to the stop */
    const bl_profile_row *rows; /* the longest first. The compiles together are one of them */
    size_t row_count;
    const bl_profile_compile *compiles; /* as they happened */
    size_t compile_count;
    const char *text; /* both as tables */
} bl_profile;

/* Watches all threads and contexts of the process. Work on a card is waited for meanwhile, which slows it.
 * Fails with BL_INVALID if a profile is being taken. */
BL_API bl_status bl_profile_start(void);

/* Fails with BL_INVALID if none is. The profile has ended whether or not it fails. */
BL_API bl_status bl_profile_stop(bl_profile **out);
BL_API void bl_profile_release(bl_profile *profile);

#endif
