#include "cc/request.h"

enum { MAX_DIRECTIONS = 64 };

typedef enum activity { CONSTANT, DUPLICATED, STRIDED, RETURNED } activity;

static const char ACTIVITIES[] =
    "enzyme_const enzyme_out enzyme_dup enzyme_dupnoneed enzyme_dupv enzyme_dupnoneedv";

/* These ask for what is done anyway. */
static const char DEFAULTS[] =
    "enzyme_active_return enzyme_dup_return enzyme_noret enzyme_not_overwritten enzyme_strong_zero";

static const char *subject_name(const cc_call *call) {
    return cc_readable_name(call->request->subject->function);
}

static cc_operand take_operand(cc_call *call, const char *what) {
    if (call->next == call->operands.count || call->operands.items[call->next].marker)
        CC_REJECT(call, "%s is missing, for %s", what, subject_name(call));
    return call->operands.items[call->next++];
}

static bl_value convert(cc_call *call, bl_value v, bl_type type, const char *what) {
    bool both_integers = v->type <= BL_I64 && type <= BL_I64;
    if (v->type == type || (bl_is_float(v->type) && bl_is_float(type)))
        return bl_cast(call->b, BL_OP_convert, type, v);
    if (both_integers) return bl_cast(call->b, v->type == BL_BOOL ? BL_OP_uconvert : BL_OP_convert, type, v);
    if (v->type == BL_I64 && type == BL_PTR) return bl_cast(call->b, BL_OP_bitcast, type, v); /* C++'s NULL */
    const char *wanted = type == BL_PTR      ? "a pointer"
                         : bl_is_float(type) ? "a float or a double"
                                             : "an integer";
    CC_REJECT(call, "%s must be %s, for %s", what, wanted, subject_name(call));
}

bl_value cc_take(cc_call *call, bl_type type, const char *what) {
    cc_operand operand = take_operand(call, what);
    if (operand.scalars.count != 1)
        CC_REJECT(call, "%s has the wrong type, for %s", what, subject_name(call));
    return convert(call, operand.scalars.items[0], type, what);
}

/* --- Options, which may come anywhere --- */

static void read_width(cc_call *call) {
    LLVMValueRef width = take_operand(call, "the number after enzyme_width").constant;
    if (!width || LLVMConstIntGetZExtValue(width) - 1 >= MAX_DIRECTIONS)
        CC_REJECT(call, "enzyme_width must be followed by a constant from 1 to %d", MAX_DIRECTIONS);
    call->task.directions = LLVMConstIntGetZExtValue(width);
}

static void read_allocation(cc_call *call) {
    LLVMValueRef size = take_operand(call, "the size after enzyme_allocated").constant;
    if (size && LLVMConstIntGetZExtValue(size) < sizeof(void *))
        CC_REJECT(call, "the tape's buffer needs %zu bytes", sizeof(void *));
    call->is_allocated = true;
}

static void read_option(cc_call *call, const char *marker) {
    if (cc_equal(marker, "enzyme_width")) read_width(call);
    else if (cc_equal(marker, "enzyme_allocated")) read_allocation(call);
    else if (cc_equal(marker, "enzyme_tape"))
        call->tape = cc_take(call, BL_PTR, "the address after enzyme_tape");
    else if (cc_equal(marker, "enzyme_nofree")) call->keeps_tape = true;
    else if (cc_equal(marker, "enzyme_primal_return")) call->wants_primal = true;
    else if (cc_equal(marker, "enzyme_const_return")) call->task.results_matter = false;
    else if (cc_equal(marker, "enzyme_runtime_activity")) call->task.doubts_shadows = true;
    else if (!cc_is_among(marker, DEFAULTS)) CC_REJECT(call, "the marker %s is not supported", marker);
}

static void list_operands(cc_call *call, bl_value *params) {
    LLVMValueRef stub = call->request->stub;
    unsigned first = cc_attribute(stub, 1, "sret") ? 2 : 1;
    if (first == 2) call->result_place = params[0];
    for (unsigned i = 0; i < LLVMCountParams(stub); i++) {
        LLVMValueRef known = call->request->operands.items[i];
        bool is_marker = LLVMIsAGlobalVariable(known) && bl_c_starts_with(bl_c_name(known), "enzyme_");
        cc_operand operand = {is_marker ? bl_c_name(known) : NULL,
                              bl_values_at(params, cc_types_of(LLVMTypeOf(LLVMGetParam(stub, i))).count),
                              cc_type_attribute(stub, i + 1, "byval"), LLVMIsAConstantInt(known),
                              LLVMIsAGlobalVariable(known)};
        params += operand.scalars.count;
        if (i >= first) CC_APPEND(call->operands, operand);
    }
}

void cc_read_options(cc_call *call, bl_value *params) {
    list_operands(call, params);
    uint32_t kept = 0;
    while (call->next < call->operands.count) {
        cc_operand operand = call->operands.items[call->next++];
        if (operand.marker && !cc_is_among(operand.marker, ACTIVITIES)) read_option(call, operand.marker);
        else call->operands.items[kept++] = operand;
    }
    call->operands.count = kept;
    call->next = 0;
    if (call->is_allocated && !call->tape) CC_REJECT(call, "enzyme_allocated needs enzyme_tape");
}

/* --- Arguments. The ABI may split one of the source's into several parameters. --- */

typedef struct argument {
    unsigned first, end;
    const char *name;
    LLVMTypeRef by_value;
} argument;

static bl_values take_value(cc_call *call, argument a, const char *what) {
    bl_values values = {0};
    LLVMValueRef function = call->request->subject->function;
    /* With its registers used up, the call may have passed in memory what the function takes in them. */
    bool in_memory =
        !a.by_value && call->next < call->operands.count && call->operands.items[call->next].by_value;
    bl_value memory = in_memory ? cc_take(call, BL_PTR, what) : NULL;
    for (unsigned i = a.first; i < a.end; i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
        bl_values given = memory
                              ? cc_read_value(call->b, cc_offset(call->b, memory, 8 * (i - a.first)), type, 0)
                              : take_operand(call, what).scalars;
        bl_c_types types = cc_types_of(type);
        if (given.count != types.count)
            CC_REJECT(call, "%s has the wrong type, for %s", what, subject_name(call));
        for (uint32_t k = 0; k < types.count; k++)
            CC_APPEND(values, convert(call, given.items[k], types.items[k], what));
    }
    return values;
}

static bool holds(bl_values values, bool floats) {
    CC_EACH (v, values)
        if (floats ? bl_is_float((*v)->type) : (*v)->type == BL_PTR) return true;
    return false;
}

static activity activity_of(cc_call *call, argument a, const char *marker, bl_values values, bool is_copy) {
    bool has_floats = holds(values, true) || is_copy, has_pointers = holds(values, false) && !is_copy;
    activity chosen = has_pointers || (has_floats && !call->task.reverse) ? DUPLICATED
                      : has_floats                                        ? RETURNED
                                                                          : CONSTANT;
    if (marker)
        chosen = cc_equal(marker, "enzyme_const")    ? CONSTANT
                 : cc_equal(marker, "enzyme_out")    ? RETURNED
                 : marker[strlen(marker) - 1] == 'v' ? STRIDED
                                                     : DUPLICATED;
    if (chosen == RETURNED && (!call->task.reverse || has_pointers || !has_floats))
        CC_REJECT(call, "%s cannot be enzyme_out, which is for floats passed by value in reverse mode",
                  a.name);
    if (chosen != CONSTANT && chosen != RETURNED && call->task.reverse && has_floats)
        CC_REJECT(call, "%s holds floats by value, so in reverse mode it can have no shadow; pass a pointer",
                  a.name);
    if (chosen == STRIDED && (values.count != 1 || !has_pointers))
        CC_REJECT(call, "%s must be a pointer, to have a stride", a.name);
    for (unsigned i = a.first; i < a.end; i++)
        if (call->request->subject->packs_float[i] && !(marker && chosen == CONSTANT))
            CC_REJECT(call,
                      "%s has a float and an integer in one word; pass a pointer, or mark it enzyme_const",
                      a.name);
    return chosen;
}

static void new_shadows(cc_call *call, LLVMTypeRef type) {
    bl_value *shadows = CC_NEW(bl_value, call->task.directions),
             size = cc_i64(call->b, bl_c_size_of(&cc_importer, type));
    for (uint32_t d = 0; d < call->task.directions; d++) {
        shadows[d] = cc_stack_memory(call->b, CC_STACK, size, 64);
        CC_RUN(call->b, fill, shadows[d], bl_zero(call->b, BL_I8), size);
        CC_APPEND(call->shadows, shadows[d]);
    }
    CC_APPEND(call->outputs, (cc_output){type, shadows});
}

static void take_duplicates(cc_call *call, argument a, bl_values values, bl_value stride) {
    const char *what = CC_FORMAT("the %s of %s", holds(values, false) ? "shadow" : "tangent", a.name);
    uint32_t directions = call->task.directions;
    bl_value *all = CC_NEW(bl_value, (size_t)directions * values.count); /* by scalar, then direction */
    for (uint32_t d = 0; d < directions; d++) {
        bl_values given =
            stride && d ? BL_VALUES(BL_OP(call->b, offset, all[d - 1], stride)) : take_value(call, a, what);
        for (uint32_t k = 0; k < given.count; k++) all[k * directions + d] = given.items[k];
    }
    for (uint32_t i = 0; i < directions * values.count; i++) {
        if (all[i]->type == BL_PTR) CC_APPEND(call->shadows, all[i]);
        if (bl_is_float(all[i]->type)) CC_APPEND(call->tangents, all[i]);
    }
}

static void add_inputs(cc_call *call, argument a, bl_values values, bool active) {
    const cc_subject *subject = call->request->subject;
    call->primals = cc_concat(call->primals, values);
    for (unsigned i = a.first; i < a.end; i++) {
        bl_c_types types = cc_types_of(LLVMTypeOf(LLVMGetParam(subject->function, i)));
        bool restricted = a.by_value || cc_attribute(subject->function, i + 1, "noalias");
        CC_EACH (type, types)
            CC_APPEND(call->inputs, (cc_input){active && (*type == BL_PTR || bl_is_float(*type)), restricted,
                                               subject->pointees[i]});
    }
}

static void check_returned_struct(cc_call *call, argument a) {
    cc_leaves leaves = cc_leaves_of(a.by_value);
    CC_EACH (leaf, leaves)
        if (bl_c_is_pointer(leaf->type) || cc_is_odd(leaf->type) || call->task.split)
            CC_REJECT(call, "the gradient of %s cannot be returned; pass a pointer and a shadow", a.name);
}

static void read_argument(cc_call *call, argument a) {
    const char *marker = call->next < call->operands.count ? call->operands.items[call->next].marker : NULL;
    call->next += marker != NULL;
    bl_value stride = marker && marker[strlen(marker) - 1] == 'v' ? cc_take(call, BL_I64, "a stride") : NULL;
    bool is_copy =
        a.by_value && call->next < call->operands.count && call->operands.items[call->next].by_value;
    bl_values values = take_value(call, a, a.name);
    activity chosen = activity_of(call, a, marker, values, is_copy);
    add_inputs(call, a, values, chosen != CONSTANT);
    if (chosen != CONSTANT && !is_copy)
        call->inputs.items[call->inputs.count - 1].global = call->operands.items[call->next - 1].global;
    if (chosen == DUPLICATED || chosen == STRIDED) take_duplicates(call, a, values, stride);
    if (chosen == RETURNED && is_copy) check_returned_struct(call, a), new_shadows(call, a.by_value);
    CC_EACH (v, values)
        if (chosen == RETURNED && bl_is_float((*v)->type)) CC_APPEND(call->outputs, (cc_output){0});
}

void cc_read_arguments(cc_call *call) {
    const cc_subject *subject = call->request->subject;
    LLVMTypeRef result = call->task.reverse ? NULL : cc_type_attribute(subject->function, 1, "sret");
    argument a = {.end = result != NULL};
    if (result) {
        add_inputs(call, a,
                   BL_VALUES(cc_stack_memory(call->b, CC_STACK,
                                             cc_i64(call->b, bl_c_size_of(&cc_importer, result)), 64)),
                   true);
        new_shadows(call, result);
    }
    for (uint32_t number = 1; a.end < LLVMCountParams(subject->function); number++) {
        a = (argument){a.end, a.end + 1, CC_FORMAT("argument %u", number),
                       cc_type_attribute(subject->function, a.end + 1, "byval")};
        while (a.end < LLVMCountParams(subject->function) && subject->continues_struct[a.end]) a.end++;
        read_argument(call, a);
    }
}
