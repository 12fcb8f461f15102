/* The disk cache. A file is named by the hash of its key, and holds a program's block and then a checksum. */
#include "backend/cuda/program.h"
#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HASH_DIGITS = 32, DEFAULT_MEGABYTES = 256 };
static const char suffix[] = ".blprog";

bl_status bl_cache_folder(bl_text *out, const char *wanted) {
    const char *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!wanted) wanted = getenv("BACKLIGHT_CACHE");
    if (wanted) bl_text_printf(out, "%s", wanted);
    else if (xdg && *xdg == '/') bl_text_printf(out, "%s/backlight", xdg);
    else if (home && *home) bl_text_printf(out, "%s/.cache/backlight", home);
    else bl_text_printf(out, "%s", "");
    return out->status;
}

static bl_span build_id_among(char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t content = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0)
            return (bl_span){notes + content, note->n_descsz};
        at = (content + note->n_descsz + alignment - 1) & -alignment;
    }
    return (bl_span){0};
}

/* Stops at the program or library that this file was linked into. */
static int find_build_id(struct dl_phdr_info *info, size_t size, void *out) {
    (void)size;
    bl_span id = {0};
    bool ours = false;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        ours |= segment->p_type == PT_LOAD && (uintptr_t)suffix - start < segment->p_memsz;
        if (segment->p_type == PT_NOTE && !id.data) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
            id = build_id_among((char *)start, segment->p_memsz, BL_MAX(segment->p_align, 4));
    }
    if (ours) *(bl_span *)out = id;
    return ours;
}

typedef struct entry {
    XXH128_hash_t hash;
    char path[PATH_MAX];
} entry;

/* False if there is no cache to use. */
static bool find_entry(entry *out, const char *folder, const bl_target *target, bl_span key) {
    bl_span build = {0};
    dl_iterate_phdr(find_build_id, &build);
    if (!folder || !*folder || !build.data) return false;
    XXH128_hash_t parts[] = {XXH3_128bits(build.data, build.size),
                             XXH3_128bits(target->isa, strlen(target->isa)),
                             XXH3_128bits(key.size ? key.data : "", key.size)};
    out->hash = XXH3_128bits(parts, sizeof parts);
    return snprintf(out->path, sizeof out->path, "%s/%016llx%016llx%s", folder,
                    (unsigned long long)out->hash.high64, (unsigned long long)out->hash.low64,
                    suffix) < (int)sizeof out->path;
}

/* It covers the key too, so a file under the wrong name is damaged. */
static XXH128_hash_t checksum(const entry *e, const char *block, size_t size) {
    XXH128_hash_t parts[] = {e->hash, XXH3_128bits(block, size)};
    return XXH3_128bits(parts, sizeof parts);
}

/* We run what we read, so it must not be another user's. */
static bool is_trusted(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
           (about.st_uid == geteuid() || about.st_uid == 0);
}

bl_program *bl_cache_load(const char *folder, const bl_target *target, bl_span key) {
    entry e;
    const bl_isa *isa = NULL;
    if (!find_entry(&e, folder, target, key) || !is_trusted(e.path) ||
        (!bl_target_is_cuda(target) && bl_isa_find(&isa, target->isa) != BL_OK))
        return NULL;
    bl_text file = {0};
    bl_program *program = NULL;
    if (bl_file_read(&file, e.path) == BL_OK && file.size > sizeof(XXH128_hash_t)) {
        size_t size = file.size - sizeof(XXH128_hash_t);
        XXH128_hash_t sum = checksum(&e, file.data, size);
        if (memcmp(&sum, file.data + size, sizeof sum) == 0) bl_program_load(&program, isa, file.data, size);
    }
    bl_text_clear(&file);
    if (program) utimensat(AT_FDCWD, e.path, NULL, 0); /* eviction goes by this */
    return program;
}

typedef struct kept_file {
    char name[80];
    struct timespec used;
    uint64_t size;
} kept_file;

/* This takes in what a writer that was killed left beside its entry, and nothing of anyone else's. */
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == HASH_DIGITS && strlen(name) < sizeof((kept_file){0}.name) &&
           strncmp(name + HASH_DIGITS, suffix, sizeof suffix - 1) == 0;
}

static int newest_first(const void *a, const void *b) {
    struct timespec x = ((const kept_file *)a)->used, y = ((const kept_file *)b)->used;
    if (x.tv_sec != y.tv_sec) return x.tv_sec > y.tv_sec ? -1 : 1;
    return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

static double size_cap(void) {
    const char *text = getenv("BACKLIGHT_CACHE_MB");
    char *end = NULL;
    double megabytes = text ? strtod(text, &end) : DEFAULT_MEGABYTES;
    if (text && (end == text || *end || !(megabytes >= 0))) {
        bl_log(BL_LOG_WARNING, "BACKLIGHT_CACHE_MB is \"%s\", not a size; using %d", text, DEFAULT_MEGABYTES);
        megabytes = DEFAULT_MEGABYTES;
    }
    return megabytes * 1024 * 1024;
}

/* Keeps the most recently used files that fit under the cap. */
static void evict(DIR *listing) {
    int folder = dirfd(listing);
    if (folder < 0) return;
    kept_file *files = NULL;
    size_t count = 0, capacity = 0;
    for (struct dirent *found; (found = readdir(listing));) {
        struct stat about;
        if (!is_ours(found->d_name) || fstatat(folder, found->d_name, &about, AT_SYMLINK_NOFOLLOW)) continue;
        if (BL_RESERVE(files, capacity, count + 1) != BL_OK) break;
        files[count] = (kept_file){.used = about.st_mtim, .size = about.st_size};
        memcpy(files[count++].name, found->d_name, strlen(found->d_name));
    }
    if (count) qsort(files, count, sizeof *files, newest_first);
    double room = size_cap();
    for (size_t i = 0; i < count; i++)
        if ((room -= (double)files[i].size) < 0) unlinkat(folder, files[i].name, 0);
    bl_free(files);
}

static bl_status write_entry(const entry *e, const char *folder, const bl_program *program) {
    BL_TRY(bl_make_folders(folder));
    /* Whatever else has the name would be written through, or could not be trusted afterwards. */
    struct stat about;
    if (lstat(e->path, &about) == 0 && !S_ISREG(about.st_mode) && remove(e->path))
        return bl_fail(BL_IO, "%s is in the way", e->path);
    XXH128_hash_t sum = checksum(e, program->block, program->size);
    bl_text file = {0};
    bl_text_append(&file, program->block, program->size);
    bl_text_append(&file, &sum, sizeof sum);
    bl_status status = file.status == BL_OK ? bl_file_write(e->path, file.data, file.size) : file.status;
    bl_text_clear(&file);
    return status;
}

void bl_cache_store(const char *folder, const bl_target *target, bl_span key, const bl_program *program) {
    entry e;
    if (!find_entry(&e, folder, target, key)) return;
    if (write_entry(&e, folder, program) != BL_OK)
        bl_log(BL_LOG_INFO, "compiled code is not cached: %s", bl_last_error());
    DIR *listing = opendir(folder);
    if (!listing) return;
    evict(listing);
    closedir(listing);
}
