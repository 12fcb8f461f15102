#include "cc/common.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bl_arena cc_arena;

void cc_fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("backlight cc: error: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_FAILURE);
}

bool cc_is_among(const char *word, const char *words) {
    while (*words) {
        size_t length = strcspn(words, " ");
        bool open = words[length - 1] == '*';
        if (strncmp(word, words, length - open) == 0 && (open || !word[length])) return true;
        words += length + (words[length] == ' ');
    }
    return false;
}
