/* Writing IR in tests. */
#pragma once

#include "ir/text.h"
#include "ir/verify.h"
#include "support/harness.h"

#include <string.h>

static inline bl_status parse(bl_module *module, const char *text) {
    test_keep("case.ir", text, strlen(text));
    return bl_module_parse(module, "case.ir", text, strlen(text));
}

/* Parses and verifies, and gives the last function. */
static inline bl_func *parse_valid(bl_module *module, const char *text) {
    CHECK_OK(parse(module, text));
    for (uint32_t i = 0; i < module->funcs.count; i++)
        CHECK_OK(bl_func_verify(module->funcs.items[i], "the test"));
    return module->funcs.items[module->funcs.count - 1];
}

static inline void check_prints(const bl_module *module, const char *wanted) {
    bl_text text = {0};
    bl_module_print(&text, module);
    assert_string_equal(text.data, wanted);
    bl_text_clear(&text);
}
