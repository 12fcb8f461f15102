#include "passes/dump.h"

#include "base/file.h"
#include "ir/text.h"
#include "ir/verify.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool lists(const char *list, const char *word) {
    while (*list) {
        size_t length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0) return true;
        list += length + (list[length] == ',');
    }
    return false;
}

bool bl_dump_wanted(const char *pass) {
    const char *list = getenv("BACKLIGHT_DUMP");
    return list && *list && (!pass || lists(list, pass) || lists(list, "all"));
}

void bl_dump(const char *func, const char *pass, const char *text, size_t size) {
    const char *folder = getenv("BACKLIGHT_DUMP_DIR");
    if (!folder) {
        (void)fprintf(stderr, "; %s after %s\n%.*s\n", func, pass, (int)size, text);
        return;
    }
    bl_text path = {0};
    bl_text_printf(&path, "%s/%s.%s.txt", folder, func, pass);
    if (path.status != BL_OK || bl_make_folders(folder) != BL_OK ||
        bl_file_write(path.data, text, size) != BL_OK)
        bl_log(BL_LOG_WARNING, "%s", bl_last_error());
    bl_text_clear(&path);
}

/* Dump first: broken IR is the IR that one wants to see. */
void bl_pass_done(const bl_func *func, const char *pass) {
    if (bl_dump_wanted(pass)) {
        bl_text text = {0};
        bl_func_print(&text, func);
        if (text.status == BL_OK) bl_dump(func->name, pass, text.data, text.size);
        bl_text_clear(&text);
    }
    if (getenv("BACKLIGHT_VERIFY")) bl_must(bl_func_verify(func, pass));
}
