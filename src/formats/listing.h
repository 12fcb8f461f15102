/* The names in folders, each read once: a scene from Windows may miss the case of ten thousand files in one.
 * For code that runs under bl_protect. */
#pragma once

#include "base/arena.h"

#include <sys/stat.h>

typedef struct bl_listing {
    BL_LIST(const char *) names; /* sorted without regard to case */
    dev_t device;
    ino_t inode;
    struct timespec changed;
} bl_listing;

/* Zeroed, it is empty. Clearing its arena frees it. */
typedef struct bl_listings {
    bl_arena arena;
    BL_LIST(bl_listing) known;
} bl_listings;

/* It has no names if the folder cannot be read. */
bl_listing bl_listing_of(bl_listings *listings, const char *folder);

/* The first name that differs from `name` at most in case, or NULL. `rival` is the second, or NULL. */
const char *bl_listing_find(const bl_listing *listing, const char *name, const char **rival);
