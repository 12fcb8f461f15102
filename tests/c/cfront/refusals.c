#include "base/file.h"
#include "cfront/import.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

/* Gives the line of the case's comment in refused.c, and the words in it; 0 if there is none. */
static int find_case(const char *source, int number, char words[100]) {
    char mark[32];
    snprintf(mark, sizeof mark, "/* %d: ", number);
    const char *found = strstr(source, mark);
    if (!found) return 0;
    int line = 1;
    for (const char *c = source; c < found; c++) line += *c == '\n';
    found += strlen(mark);
    snprintf(words, 100, "%.*s", (int)(strstr(found, " */") - found), found);
    return line;
}

TEST(unsupported_c_is_refused_with_its_line_and_cause) {
    bl_text source = {0};
    CHECK_OK(bl_file_read(&source, "kernels/refused.c"));
    char words[100], name[32], place[100];
    int number = 1;
    for (int line; (line = find_case(source.data, number, words)); number++) {
        bl_module module = {0};
        snprintf(name, sizeof name, "refused%d", number);
        snprintf(place, sizeof place, "tests/c/cfront/kernels/refused.c:%d: ", line);
        CHECK_FAILS(import_kernel(&module, name), BL_UNSUPPORTED, words);
        if (strncmp(bl_last_error(), place, strlen(place)) != 0) FAIL("not at %s%s", place, bl_last_error());
        CHECK(module.funcs.count == 0);
        bl_module_clear(&module);
    }
    CHECK(number > 1);
    bl_text_clear(&source);
}

TEST(a_failed_import_leaves_declarations_as_they_were) {
    bl_module module = {0};
    const bl_type real = BL_F32;
    const bl_func *harmless = bl_func_new(&module, "harmless", (bl_signature){&real, &real, 1, 1});
    CHECK_FAILS(import_kernel(&module, "refused2"), BL_UNSUPPORTED, "function pointer");
    CHECK(module.funcs.count == 1 && !harmless->body);
    bl_module_clear(&module);
}

TEST(a_name_has_one_signature_and_one_definition) {
    bl_module module = {0};
    CHECK_OK(import_kernel(&module, "other_half"));
    CHECK_FAILS(import_kernel(&module, "other_half"), BL_INVALID, "other.half is already defined");
    defined(&module, "other.half");
    bl_func_new(&module, "trace", (bl_signature){.params = &(bl_type){BL_F32}, .param_count = 1});
    CHECK_FAILS(import_kernel(&module, "shapes"), BL_INVALID, "trace already has another signature");
    bl_module_clear(&module);
}

TEST(a_pointer_that_may_be_to_a_local_cannot_be_compared) {
    bl_module module = {0};
    CHECK_OK(import_kernel(&module, "interface"));
    CHECK_FAILS(bl_check_local_pointers(defined(&module, "finds_local")), BL_UNSUPPORTED, "a local variable");
    CHECK_OK(import_kernel(&module, "data"));
    CHECK_OK(bl_check_local_pointers(defined(&module, "pointers")));
    bl_module_clear(&module);
}

TEST(what_is_not_bitcode_is_invalid) {
    bl_module module = {0};
    bl_text whole = {0};
    CHECK_OK(bl_file_read(&whole, BITCODE_FOLDER "/shapes.bc"));
    CHECK_FAILS(bl_import(&module, "int x;", 6), BL_INVALID, "not LLVM bitcode");
    CHECK_FAILS(bl_import(&module, "", 0), BL_INVALID, "not LLVM bitcode");
    CHECK_FAILS(bl_import(&module, whole.data, whole.size / 8 * 4), BL_INVALID, "not LLVM bitcode");
    bl_text_clear(&whole);
    bl_module_clear(&module);
}

static bl_status import_and_clear(void *name) {
    bl_module module = {0};
    bl_status status = import_kernel(&module, name);
    bl_module_clear(&module);
    return status;
}

TEST(importing_survives_failed_allocations) { test_fail_each_allocation(import_and_clear, "shapes", 97); }
