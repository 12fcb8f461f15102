#include "formats/listing.h"

#include "formats/encoding.h"

#include <dirent.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

typedef struct reader {
    DIR *folder;
    bl_arena *arena;
    bl_listing listing;
} reader;

/* Without it, only ASCII has cases. */
static locale_t unicode;
static void find_unicode(void) { unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0); }

/* Moves past a character, and returns it in lower case. A stray byte equals only itself. */
static uint32_t next_letter(const char **text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_t size = bl_character_size(*text);
    uint32_t code = (uint8_t)*(*text)++;
    if (code < 0x80) return code >= 'A' && code <= 'Z' ? code | 32 : code;
    if (!size) return code << 24;
    code &= 0x7fU >> size;
    while (--size) code = code << 6 | (*(*text)++ & 0x3f);
    pthread_once(&once, find_unicode);
    return unicode ? towlower_l(code, unicode) : code;
}

static int by_letters(const void *a, const void *b) {
    for (const char *x = *(const char *const *)a, *y = *(const char *const *)b;;) {
        uint32_t left = next_letter(&x), right = next_letter(&y);
        if (left != right || !left) return (left > right) - (left < right);
    }
}

/* The same order on every file system. */
static int by_letters_and_case(const void *a, const void *b) {
    int order = by_letters(a, b);
    return order ? order : strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void read_names(void *argument) {
    reader *r = argument;
    for (const struct dirent *entry; (entry = readdir(r->folder));) {
        const char *name = bl_arena_format(r->arena, "%s", entry->d_name);
        BL_APPEND(r->arena, r->listing.names, name);
    }
    if (r->listing.names.count)
        qsort((void *)r->listing.names.items, r->listing.names.count, sizeof(const char *),
              by_letters_and_case);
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

const char *bl_listing_find(const bl_listing *listing, const char *name, const char **rival) {
    *rival = NULL;
    if (!listing->names.count) return NULL;
    const char **found = (const char **)bsearch((const void *)&name, (const void *)listing->names.items,
                                                listing->names.count, sizeof name, by_letters);
    if (!found) return NULL;
    while (found > listing->names.items && !by_letters((const void *)(found - 1), (const void *)&name))
        found--;
    if (found + 1 < listing->names.items + listing->names.count &&
        !by_letters((const void *)(found + 1), (const void *)&name))
        *rival = found[1];
    return *found;
}
