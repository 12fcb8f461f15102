#include "array/special.h"

#include "array/call.h"
#include "array/library/library.h"
#include "array/record.h"
#include "array/trace.h"
#include "ir/text.h"

#include <stdio.h>
#include <string.h>

static const char *const names[] = {
#define NAME(name, arguments, results) #name,
    BL_LIBRARY(NAME)
#undef NAME
};

static bl_module library;
static bl_routine *routines[BL_COUNT(names)][2]; /* for f32 and f64 */

static bl_status find(bl_routine **out, const char *name, bl_type type) {
    size_t i = 0;
    while (i < BL_COUNT(names) && strcmp(names[i], name) != 0) i++;
    if (i == BL_COUNT(names)) return bl_fail(BL_INTERNAL, "the library has no %s", name);
    bl_routine **routine = &routines[i][type == BL_F64];
    if (!*routine && !library.funcs.count) {
        bl_status status = bl_module_parse(&library, "library", bl_library_ir, strlen(bl_library_ir));
        if (status != BL_OK) bl_module_clear(&library);
        BL_TRY(status);
    }
    if (!*routine) {
        char symbol[64];
        (void)snprintf(symbol, sizeof(symbol), "library.%s.%s", name, bl_type_name(type));
        BL_TRY(bl_routine_wrap(routine, bl_module_find(&library, symbol)));
    }
    *out = *routine;
    return BL_OK;
}

static bl_taped call(bl_maker *m, const char *name, bl_type type, bl_taped *operands, uint32_t count) {
    uint64_t trace = bl_trace_place(m, operands, count);
    bl_routine *routine = NULL;
    bl_term *args[3] = {operands[0].term, operands[1].term, operands[2].term}, *term;
    if (!BL_MAKER_TRY(m, find(&routine, name, type))) return bl_untaped(NULL);
    term = bl_maker_check(m, bl_routine_call(&term, routine, args, 1)) ? bl_keep(m, term) : NULL;
    if (!term || !bl_any_attached(operands, count)) return bl_untaped(term);

    bl_node *hub = bl_record_call(m, routine, operands, bl_term_size(term), trace, NULL);
    return (bl_taped){term, bl_node_result(m, hub, 0, term)};
}

bl_taped bl_record_special(bl_maker *m, const char *name, bl_type type, bl_taped *operands, uint32_t count) {
    if (type != BL_F16) return call(m, name, type, operands, count);
    for (uint32_t k = 0; k < count; k++) operands[k] = bl_record_convert(m, BL_F32, operands[k]);
    return bl_record_convert(m, BL_F16, call(m, name, BL_F32, operands, count));
}

void bl_special_forget(void) {
    bl_tape_lock();
    for (size_t i = 0; i < BL_COUNT(names); i++)
        for (size_t wide = 0; wide < 2; wide++) {
            bl_routine_release(routines[i][wide]);
            routines[i][wide] = NULL;
        }
    bl_module_clear(&library);
    bl_tape_unlock();
}
