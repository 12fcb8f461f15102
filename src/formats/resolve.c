#include "formats/resolve.h"

#include "base/text.h"
#include "formats/listing.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct search {
    const char *name;
    char path[PATH_MAX];
    bl_listings *listings;
    const char *rival; /* another name that a part of the path could have meant */
    bool wants_hint;
    bl_nearest hint; /* the name nearest to a missing part of the path, if any is near */
} search;

static const bl_nearest no_hint = {.distance = SIZE_MAX};

const char *bl_folder_of(bl_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? bl_arena_format(arena, "%.*s", (int)BL_MAX(slash - path, 1), path) : ".";
}

static bool extend(search *s, const char *part) {
    size_t length = strlen(s->path), room = sizeof s->path - length;
    return (size_t)snprintf(s->path + length, room, "/%s", part) < room;
}

static bool start(search *s, const char *folder, bool absolute) {
    s->path[0] = '\0';
    return absolute || realpath(folder, s->path);
}

static bool find_exactly(search *s, const char *folder) {
    bool absolute = s->name[0] == '/';
    return start(s, folder, absolute) && extend(s, s->name + absolute) && !access(s->path, F_OK);
}

static void offer_hints(search *s, const bl_listing *listing, const char *part) {
    for (uint32_t i = 0; i < listing->names.count; i++) {
        bl_nearest nearest = {.typed = part};
        bl_nearest_offer(&nearest, listing->names.items[i]);
        if (nearest.distance < s->hint.distance && nearest.distance * 3 <= strlen(part)) s->hint = nearest;
    }
}

/* Steps from the folder s->path to its entry `part`, in whatever case that is spelled. */
static bool step_loosely(search *s, const char *part) {
    bl_listing listing = bl_listing_of(s->listings, s->path[0] ? s->path : "/");
    const char *rival = NULL, *match = bl_listing_find(&listing, part, &rival);
    if (rival) s->rival = rival;
    if (match) s->hint = no_hint;
    else if (s->wants_hint) offer_hints(s, &listing, part);
    return match && extend(s, match);
}

/* Reads the name as Windows would. Listing a folder is slow, so it is the last resort for each part. */
static bool find_loosely(search *s, const char *folder) {
    char parts[PATH_MAX], *rest = NULL;
    s->rival = NULL;
    if ((size_t)snprintf(parts, sizeof parts, "%s", s->name) >= sizeof parts) return false;
    if (!start(s, folder, s->name[0] == '/')) return false;
    for (char *part = strtok_r(parts, "/\\", &rest); part; part = strtok_r(NULL, "/\\", &rest)) {
        size_t length = strlen(s->path);
        if (extend(s, part) && !access(s->path, F_OK)) continue;
        s->path[length] = '\0';
        if (!step_loosely(s, part)) return false;
    }
    return true;
}

const char *bl_resolve(bl_arena *arena, const bl_document *document, const char *first, const char *name,
                       bl_place place) {
    if (!name[0]) bl_throw_at(BL_IO, place, "the file name is empty");
    const char **folders = BL_NEW(arena, const char *, document->folders.count + 3);
    size_t count = 0;
    if (first) folders[count++] = first;
    for (uint32_t i = 0; i < document->folders.count; i++) folders[count++] = document->folders.items[i];
    if (place.file) folders[count++] = bl_folder_of(arena, place.file);
    folders[count++] = ".";

    search s = {.name = name, .listings = document->listings, .hint = no_hint};
    for (size_t i = 0; i < count; i++)
        if (find_exactly(&s, folders[i])) return bl_arena_format(arena, "%s", s.path);
    for (size_t i = 0; i < count; i++) {
        if (!find_loosely(&s, folders[i])) continue;
        if (s.rival)
            bl_log(BL_LOG_WARNING, "\"%s\" is taken to be %s, though there is a \"%s\" too", name, s.path,
                   s.rival);
        return bl_arena_format(arena, "%s", s.path);
    }
    s.wants_hint = true;
    for (size_t i = 0; i < count; i++) find_loosely(&s, folders[i]);
    const char *where =
        name[0] == '/' ? "" : bl_arena_format(arena, " in %s or on the search path", folders[0]);
    const char *hint = s.hint.best ? bl_arena_format(arena, "; did you mean \"%s\"?", s.hint.best) : "";
    bl_throw_at(BL_IO, place, "cannot find \"%s\"%s%s", name, where, hint);
}

typedef struct request {
    const char **out;
    bl_document *document;
    const char *name;
    bl_place place;
} request;

static void answer(void *argument) {
    const request *r = argument;
    *r->out = bl_resolve(&r->document->arena, r->document, NULL, r->name, r->place);
}

bl_status bl_document_resolve(const char **out, bl_document *document, const char *name, bl_place place) {
    *out = NULL;
    return bl_protect(answer, &(request){out, document, name, place});
}
