/* Arrays on the card of cuda.h.
 *
 *     bl_array_from_memory(&x, BL_ARRAY_F32, values, count);
 *     bl_array_to_device(&there, x, BL_DEVICE_CUDA);
 *     bl_array_apply(&y, BL_ARRAY_SQRT, &there);             // computed and kept on the card
 *
 * An array is made on the CPU, and a result is on the card if any operand is. Every call takes arrays of
 * either device, and copies what it must; an array keeps such a copy. Evaluation on the card may return
 * before the work is done, but whatever reads the result waits for it. */
#ifndef BACKLIGHT_ARRAY_CUDA_H
#define BACKLIGHT_ARRAY_CUDA_H

#include "array.h"
#include "cuda.h"

BL_API bl_device bl_array_device(const bl_array *array);

/* The same values and gradient on that device. Memory is copied at once; pending work stays pending. What
 * belongs to an unfinished loop or branch stays as it is, and runs where that does. */
BL_API bl_status bl_array_to_device(bl_array **out, bl_array *array, bl_device device);

/* bl_array_allocate, with `*data` on that device. Fill it by the calls of cuda.h, or on their stream. */
BL_API bl_status bl_array_allocate_on(bl_array **out, void **data, bl_array_type type, size_t size,
                                      bl_device device);

/* Copies `size` elements that lie on the card, in the order of the stream. Fails with BL_INVALID unless they
 * are within one allocation. */
BL_API bl_status bl_array_from_cuda_memory(bl_array **out, bl_array_type type, const void *data, size_t size);

/* The same from elements that are `strides` elements apart along each of the axes, in row-major order. Any
 * byte but zero is a true bool. All that lies between the first and the last is copied on the way. */
BL_API bl_status bl_array_from_cuda_grid(bl_array **out, bl_array_type type, const void *data, uint32_t axes,
                                         const int64_t *shape, const int64_t *strides);

/* bl_array_export, with `*data` on that device whichever the array's is. On the card the elements are ready
 * in the order of the stream, and may be NULL if there are none. */
BL_API bl_status bl_array_export_on(bl_array **keeper, const void **data, bl_array *array, bl_device device);

/* The same on the card, for another library whose streams may go on reading after `*keeper` is released. */
BL_API bl_status bl_array_lend_cuda_memory(bl_array **keeper, const void **data, bl_array *array);

#endif
