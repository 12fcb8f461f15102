#include "cc/bridge/bridge.h"

#include <llvm-c/DebugInfo.h>

enum { PARENT_SCOPE = 1, SUBPROGRAM_NAME = 2 };

/* Each location has a file name of its own, whose address leads back to it. */
static bl_c_map file_of_location, location_of_file;

static bl_place place_at(LLVMMetadataRef location) {
    const char *file = bl_c_get(&file_of_location, location);
    if (!file) {
        file = cc_file_of(location);
        CC_PUT(file_of_location, location, file);
        CC_PUT(location_of_file, file, location);
    }
    return (bl_place){file, LLVMDILocationGetLine(location)};
}

bl_place cc_place_of(LLVMValueRef inst) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
    return location ? place_at(location) : (bl_place){0};
}

static const char *function_around(LLVMMetadataRef location) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
        scope = cc_node_operand(scope, PARENT_SCOPE);
    const char *name = cc_node_text(scope, SUBPROGRAM_NAME);
    bool has_template_arguments = strchr(name, '<') && !bl_c_starts_with(name, "operator");
    return has_template_arguments ? CC_FORMAT("%.*s<...>", (int)strcspn(name, "<"), name) : name;
}

void cc_print_calls(bl_text *out, bl_place place) {
    LLVMMetadataRef location = place.file ? bl_c_get(&location_of_file, place.file) : NULL;
    for (; location; location = LLVMDILocationGetInlinedAt(location)) {
        place = place_at(location);
        bl_text_printf(out, "\n  in %s at %s:%u", function_around(location), place.file, place.line);
    }
}
