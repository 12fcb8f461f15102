#include "formats/listing.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct reader {
    DIR *folder;
    bl_arena *arena;
    bl_listing listing;
} reader;

static int by_letters(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static void read_names(void *argument) {
    reader *r = argument;
    for (const struct dirent *entry; (entry = readdir(r->folder));) {
        const char *name = bl_arena_format(r->arena, "%s", entry->d_name);
        BL_APPEND(r->arena, r->listing.names, name);
    }
    if (r->listing.names.count)
        qsort((void *)r->listing.names.items, r->listing.names.count, sizeof(const char *), by_letters);
}

static bool is_current(const bl_listing *listing, const struct stat *about) {
    return listing->inode == about->st_ino && listing->device == about->st_dev &&
           listing->changed.tv_sec == about->st_mtim.tv_sec &&
           listing->changed.tv_nsec == about->st_mtim.tv_nsec;
}

bl_listing bl_listing_of(bl_listings *listings, const char *folder) {
    struct stat about;
    if (stat(folder, &about)) return (bl_listing){0};
    for (uint32_t i = listings->known.count; i--;)
        if (is_current(&listings->known.items[i], &about)) return listings->known.items[i];
    reader r = {opendir(folder),
                &listings->arena,
                {.device = about.st_dev, .inode = about.st_ino, .changed = about.st_mtim}};
    if (!r.folder) return (bl_listing){0};
    bl_status status = bl_protect(read_names, &r);
    closedir(r.folder);
    bl_must(status);
    BL_APPEND(&listings->arena, listings->known, r.listing);
    return r.listing;
}

const char *bl_listing_find(const bl_listing *listing, const char *name) {
    if (!listing->names.count) return NULL;
    const char **found = (const char **)bsearch((const void *)&name, (const void *)listing->names.items,
                                                listing->names.count, sizeof name, by_letters);
    return found ? *found : NULL;
}
