#include "backend/target.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#define ON_X86(helpers) &helpers
#define ON_ARM(helpers) NULL
#else
#define ON_X86(helpers) NULL
#define ON_ARM(helpers) &helpers
#endif

/* Best first. */
static const bl_isa isas[] = {
    {{"avx512", 16, true}, "x86-64-v4", true, true, ON_X86(bl_helpers_avx512)},
    {{"avx2", 8, true}, "x86-64-v3", false, true, ON_X86(bl_helpers_avx2)},
    {{"sse4", 4, false}, "x86-64-v2", false, false, ON_X86(bl_helpers_sse4)},
    {{"neon", 4, true}, "generic", false, false, ON_ARM(bl_helpers_neon)},
};

static bool runs_here(const bl_isa *isa) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (isa->helpers == &bl_helpers_avx512) return __builtin_cpu_supports("x86-64-v4");
    if (isa->helpers == &bl_helpers_avx2) return __builtin_cpu_supports("x86-64-v3");
    if (isa->helpers == &bl_helpers_sse4) return __builtin_cpu_supports("x86-64-v2");
#endif
    return isa->helpers != NULL;
}

bl_status bl_isa_find(const bl_isa **out, const char *name) {
    *out = NULL;
    if (!name) name = getenv("BACKLIGHT_ISA");
    bool named = name && *name;
    bl_nearest nearest = {.typed = name};
    for (const bl_isa *isa = isas; isa < isas + BL_COUNT(isas); isa++) {
        if (named && strcmp(name, isa->target.isa) != 0) {
            bl_nearest_offer(&nearest, isa->target.isa);
        } else if (runs_here(isa)) {
            *out = isa;
            return BL_OK;
        } else if (named) {
            return bl_fail(BL_UNSUPPORTED, "this processor lacks the instruction set \"%s\"", name);
        }
    }
    if (!named) return bl_fail(BL_UNSUPPORTED, "this processor lacks SSE4.2, the least that Backlight needs");
    return bl_fail(BL_INVALID, "unknown instruction set \"%s\"; did you mean \"%s\"?", name, nearest.best);
}

bl_status bl_target_find(bl_target *out, const char *isa) {
    const bl_isa *found = NULL;
    BL_TRY(bl_isa_find(&found, isa));
    *out = found->target;
    return BL_OK;
}
