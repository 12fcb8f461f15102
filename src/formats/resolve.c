#include "formats/resolve.h"

#include "base/text.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct search {
    const char *name;
    char path[PATH_MAX];
    /* The name nearest to a missing part of the path, if any is near. */
    char hint[NAME_MAX + 1];
    size_t hint_distance;
} search;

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

/* Steps from the folder s->path to its entry `part`, in whatever case that is spelled. */
static bool step_loosely(search *s, const char *part) {
    DIR *folder = opendir(s->path[0] ? s->path : "/");
    if (!folder) return false;
    char match[NAME_MAX + 1] = "";
    for (const struct dirent *entry; (entry = readdir(folder));) {
        bl_nearest nearest = {.typed = part};
        bl_nearest_offer(&nearest, entry->d_name);
        if (!strcasecmp(entry->d_name, part)) {
            if (strcmp(match, part) != 0) snprintf(match, sizeof match, "%s", entry->d_name);
        } else if (nearest.distance < s->hint_distance && nearest.distance * 3 <= strlen(part)) {
            snprintf(s->hint, sizeof s->hint, "%s", entry->d_name);
            s->hint_distance = nearest.distance;
        }
    }
    closedir(folder);
    if (match[0]) s->hint[0] = '\0', s->hint_distance = SIZE_MAX;
    return match[0] && extend(s, match);
}

/* Reads the name as Windows would. Listing a folder is slow, so it is the last resort for each part. */
static bool find_loosely(search *s, const char *folder) {
    char parts[PATH_MAX], *rest = NULL;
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

    search s = {.name = name, .hint_distance = SIZE_MAX};
    for (size_t i = 0; i < count; i++)
        if (find_exactly(&s, folders[i])) return bl_arena_format(arena, "%s", s.path);
    for (size_t i = 0; i < count; i++)
        if (find_loosely(&s, folders[i])) return bl_arena_format(arena, "%s", s.path);
    const char *where =
        name[0] == '/' ? "" : bl_arena_format(arena, " in %s or on the search path", folders[0]);
    const char *hint = s.hint[0] ? bl_arena_format(arena, "; did you mean \"%s\"?", s.hint) : "";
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
