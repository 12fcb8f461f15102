#include "base/status.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[BL_MESSAGE_SIZE];
static _Thread_local jmp_buf *catcher;
static bl_log_fn *log_sink;
static void *log_user;

const char *bl_version(void) { return BL_VERSION; }

const char *bl_last_error(void) { return last_error; }

void bl_set_error(const char *format, ...) {
    char message[BL_MESSAGE_SIZE]; /* an argument may point into last_error */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

void bl_place_error(bl_place place) {
    if (place.file && place.line) bl_set_error("%s:%u: %s", place.file, place.line, bl_last_error());
    else if (place.file) bl_set_error("%s: %s", place.file, bl_last_error());
}

void bl_set_log(bl_log_fn *log, void *user) {
    log_sink = log;
    log_user = user;
}

void bl_log(bl_log_level level, const char *format, ...) {
    if (!log_sink) return;
    char message[BL_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log_sink(log_user, level, message);
}

static _Thread_local bl_status thrown;

bl_status bl_protect(void (*body)(void *), void *argument) {
    jmp_buf here;
    jmp_buf *outer = catcher;
    catcher = &here;
    if (setjmp(here)) {
        catcher = outer;
        return thrown;
    }
    body(argument);
    catcher = outer;
    return BL_OK;
}

void bl_rethrow(bl_status status) {
    thrown = status;
    longjmp(*catcher, 1);
}
