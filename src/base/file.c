#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bl_status fail(const char *verb, const char *path) {
    return bl_fail(BL_IO, "cannot %s %s: %s", verb, path, strerror(errno));
}

static bl_status read_all(bl_text *out, int file, const char *path) {
    struct stat about;
    if (fstat(file, &about)) return fail("read", path);
    if (S_ISCHR(about.st_mode)) return bl_fail(BL_IO, "cannot read %s: it is a device", path);
    BL_TRY(BL_RESERVE(out->data, out->capacity, out->size + (size_t)about.st_size + 2));
    for (;;) {
        BL_TRY(BL_RESERVE(out->data, out->capacity, out->size + 2));
        ssize_t got = read(file, out->data + out->size, out->capacity - out->size - 1);
        if (got < 0 && errno != EINTR) return fail("read", path);
        if (got > 0) out->size += (size_t)got;
        out->data[out->size] = '\0';
        if (got == 0) return BL_OK;
    }
}

bl_status bl_file_read(bl_text *out, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return fail("read", path);
    bl_status status = read_all(out, file, path);
    close(file);
    return status;
}

static bool write_and_close(int file, const char *bytes, size_t size) {
    while (size) {
        ssize_t put = write(file, bytes, size);
        if (put < 0 && errno == EINTR) continue;
        if (put < 0) break;
        bytes += put;
        size -= (size_t)put;
    }
    int cause = errno;
    if (close(file)) return false;
    errno = cause;
    return size == 0;
}

static int open_beside(char temporary[PATH_MAX], const char *path) {
    static atomic_uint serial;
    enum { LONGEST_STEM = NAME_MAX - 32 }; /* the ending must fit in a name too */
    const char *slash = strrchr(path, '/');
    int file = -1, kept = (int)(slash ? slash + 1 - path : 0) + LONGEST_STEM;
    do {
        if (snprintf(temporary, PATH_MAX, "%.*s.%d-%u.part", kept, path, (int)getpid(), serial++) >=
            PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file < 0 && errno == EEXIST);
    return file;
}

bl_status bl_file_write(const char *path, const void *bytes, size_t size) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        int device = open(path, O_WRONLY | O_CLOEXEC);
        return device >= 0 && write_and_close(device, bytes, size) ? BL_OK : fail("write", path);
    }
    char resolved[PATH_MAX], temporary[PATH_MAX];
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    int file = open_beside(temporary, target);
    if (file < 0) return fail("write", path);
    if (exists) fchmod(file, old.st_mode & 0777);
    if (write_and_close(file, bytes, size) && rename(temporary, target) == 0) return BL_OK;
    bl_status status = fail("write", path);
    unlink(temporary);
    return status;
}

bl_status bl_make_folders(const char *path) {
    char prefix[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof prefix) return bl_fail(BL_IO, "cannot create %s: the name is too long", path);
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0') continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) && errno != EEXIST) return fail("create", prefix);
    }
    struct stat about;
    if (stat(path, &about)) return fail("create", path);
    return S_ISDIR(about.st_mode) ? BL_OK : bl_fail(BL_IO, "cannot create %s: a file has that name", path);
}
