/* Arrays to and from the card. */
#include "array/function.h"
#include "array/handle.h"

#include <backlight/array_cuda.h>

static bl_status check_device(bl_device device) {
    if (device == BL_DEVICE_CPU || device == BL_DEVICE_CUDA) return BL_OK;
    return bl_fail(BL_INVALID, "there is no device %d", (int)device);
}

bl_device bl_array_device(const bl_array *array) { return bl_term_device(array->term); }

bl_status bl_array_to_device(bl_array **out, bl_array *array, bl_device device) {
    bl_term *term;
    *out = NULL;
    BL_TRY(check_device(device));
    BL_TRY(bl_term_move(&term, array->term, device));
    if (term == array->term) {
        bl_term_release(term);
        *out = bl_array_retain(array);
        return BL_OK;
    }
    bl_maker m;
    bl_maker_begin(&m);
    return bl_finish_with(&m, out, array->type, (bl_taped){bl_keep(&m, term), array->node});
}

bl_status bl_array_allocate_on(bl_array **out, void **data, bl_array_type type, size_t size,
                               bl_device device) {
    bl_term *term;
    *out = NULL;
    BL_TRY(bl_check_array_type(type));
    BL_TRY(check_device(device));
    BL_TRY(bl_term_allocate_on(&term, data, bl_stored_as(type), size, device));
    return bl_adopt_term(out, type, term);
}

bl_status bl_array_export_on(bl_array **keeper, const void **data, bl_array *array, bl_device device) {
    *keeper = NULL;
    BL_TRY(check_device(device));
    BL_TRY(bl_term_data_on(data, array->term, device));
    return bl_adopt_term(keeper, array->type, bl_term_retain(array->term));
}

bl_status bl_array_lend_cuda_memory(bl_array **keeper, const void **data, bl_array *array) {
    *keeper = NULL;
    BL_TRY(bl_term_lend(data, array->term));
    return bl_adopt_term(keeper, array->type, bl_term_retain(array->term));
}

/* --- Copying another library's memory --- */

static bl_status copy_in(bl_term **out, bl_type type, const void *data, size_t size) {
    void *copy = NULL;
    size_t bytes = size * bl_type_size(type);
    *out = NULL;
    if (size && size <= BL_MAX_TERM_SIZE) BL_TRY(bl_cuda_check_memory(data, bytes));
    BL_TRY(bl_term_allocate_on(out, &copy, type, size, BL_DEVICE_CUDA));
    bl_status status = size ? bl_cuda_copy(copy, data, bytes) : BL_OK;
    if (status == BL_OK) return BL_OK;
    bl_term_release(*out);
    *out = NULL;
    return status;
}

bl_status bl_array_from_cuda_memory(bl_array **out, bl_array_type type, const void *data, size_t size) {
    bl_term *term;
    *out = NULL;
    BL_TRY(bl_check_array_type(type));
    BL_TRY(copy_in(&term, bl_stored_as(type), data, size));
    return bl_adopt_term(out, type, term);
}

typedef struct grid {
    bl_array **out;
    bl_array_type type;
    const char *data;
    uint32_t axes;
    const int64_t *shape, *strides;
    int64_t size, low, high; /* the last two are the offsets of the outermost elements */
    bool dense;
} grid;

static bl_status measure(grid *g) {
    g->size = g->dense = true;
    for (uint32_t axis = 0; axis < g->axes; axis++) {
        if (g->shape[axis] < 0) return bl_fail(BL_INVALID, "axis %u has a negative length", axis);
        if (g->shape[axis] == 0) g->size = 0;
    }
    for (uint32_t axis = g->axes; g->size && axis-- > 0;) {
        int64_t length = g->shape[axis], stride = length > 1 ? g->strides[axis] : 0;
        if (length > BL_MAX_TERM_SIZE / g->size || stride > BL_MAX_TERM_SIZE || stride < -BL_MAX_TERM_SIZE)
            return bl_fail(BL_NO_MEMORY, "out of memory: the array spans more than %d elements",
                           BL_MAX_TERM_SIZE);
        *(stride < 0 ? &g->low : &g->high) += stride * (length - 1);
        g->dense &= length == 1 || stride == g->size;
        g->size *= length;
    }
    return BL_OK;
}

static bl_term *make_offsets(bl_maker *m, const grid *g) {
    bl_term *rest = bl_make_counter(m, g->size), *offset = bl_make_bits(m, BL_I32, -g->low);
    for (uint32_t axis = g->axes; axis-- > 0;) {
        if (g->shape[axis] == 1) continue;
        bl_term *length = bl_make_bits(m, BL_I32, g->shape[axis]),
                *stride = bl_make_bits(m, BL_I32, g->strides[axis]);
        offset = BL_MAKE(m, iadd, offset, BL_MAKE(m, imul, BL_MAKE(m, urem, rest, length), stride));
        rest = BL_MAKE(m, udiv, rest, length);
    }
    return bl_make_wide(m, offset, g->size);
}

/* It is evaluated, so as not to hold what lies between the elements. */
static bl_status import_grid(void *user) {
    const grid *g = user;
    bl_type type = bl_stored_as(g->type);
    const char *first = g->low ? g->data + g->low * bl_type_size(type) : g->data;
    bl_term *term;
    BL_TRY(copy_in(&term, type == BL_BOOL ? BL_I8 : type, first, g->size ? g->high - g->low + 1 : 0));
    bl_maker m;
    bl_maker_begin(&m);
    term = bl_keep(&m, term);
    if (!g->dense) term = bl_make_gather(&m, term, make_offsets(&m, g), NULL);
    term = bl_make_cast(&m, BL_OP_uconvert, type, term);
    BL_TRY(bl_finish_with(&m, g->out, g->type, bl_untaped(term)));
    return g->dense ? BL_OK : bl_array_eval(g->out, 1);
}

bl_status bl_array_from_cuda_grid(bl_array **out, bl_array_type type, const void *data, uint32_t axes,
                                  const int64_t *shape, const int64_t *strides) {
    grid g = {out, type, data, axes, shape, .strides = strides};
    *out = NULL;
    BL_TRY(bl_check_array_type(type));
    BL_TRY(measure(&g));
    bl_status status = bl_array_outside_traces(import_grid, &g);
    if (status == BL_OK) return BL_OK;
    bl_array_release(*out);
    *out = NULL;
    return status;
}
