#include "render/driver/pixels.h"

#include "render/card/fixed.h"

extern const char bl_kernels_pixel_steps_ir[];

/* --- On the host --- */

static inline const void *pixel_at(bl_pixels p, size_t size, size_t x, size_t y) {
    return p.data ? (const char *)p.data + (x * p.pixel + y * p.row) * size : NULL;
}

#define HOST_LOOP(name, To, From) \
    static void name(bl_pixel_task t) { \
        for (size_t y = 0; y < t.height; y++) \
            for (size_t x = 0; x < t.width; x++) \
                bl_pixel_##name((To *)t.to.data + (x * t.to.pixel + y * t.to.row), \
                                pixel_at(t.from, sizeof(From), x, y), \
                                pixel_at(t.other, sizeof(float), x, y), (uint32_t)t.n, t.x); \
    }
BL_PIXEL_STEPS(HOST_LOOP)

#define ROW(name, To, From) {name, sizeof(To), sizeof(From)},
static const struct {
    void (*on_host)(bl_pixel_task task);
    size_t to_size, from_size;
} steps[] = {BL_PIXEL_STEPS(ROW)};

/* --- On the card --- */

/* A launch takes at most so many pixels of one row, since kernel C reaches 2 GiB. bl_card_pass_check bounds
 * whole films. */
enum { LONGEST_ROW = 1 << 26 };

#define NAME(name, To, From) "pixels." #name,
static const char *const names[] = {BL_PIXEL_STEPS(NAME)};

static bl_span span_of(bl_pixels p, size_t size, size_t first, size_t width, size_t height) {
    size_t numbers = (width - 1) * p.pixel + (height - 1) * p.row + p.reach;
    return (bl_span){(void *)pixel_at(p, size, first, 0), p.data ? numbers * size : 0};
}

static bl_status launch(bl_cuda_work *work, const bl_program *program, const bl_pixel_task *t, size_t first) {
    size_t width = BL_MIN(t->width - first, LONGEST_ROW);
    bl_span table[] = {{0},
                       span_of(t->to, steps[t->step].to_size, first, width, t->height),
                       span_of(t->from, steps[t->step].from_size, first, width, t->height),
                       span_of(t->other, sizeof(float), first, width, t->height)};
    uint64_t args[] = {width,         t->to.pixel, t->to.row,
                       t->from.pixel, t->from.row, t->other.pixel,
                       t->other.row,  t->n,        __builtin_bit_cast(uint64_t, t->x)};
    BL_TRY(bl_cuda_work_bind(work, table, BL_COUNT(table)));
    return bl_cuda_work_run(work, program, t->step, (bl_cuda_range){.end = (uint32_t)(width * t->height)},
                            args);
}

static bl_status run_on_card(const bl_pixel_task *task) {
    static bl_fixed_kernels kernels = {bl_kernels_pixel_steps_ir, names, BL_COUNT(names), NULL};
    const bl_program *program;
    bl_cuda_work *work;
    BL_TRY(bl_fixed_program(&program, &kernels));
    BL_TRY(bl_cuda_work_new(&work, NULL));
    bl_status status = BL_OK;
    for (size_t first = 0; status == BL_OK && first < task->width; first += LONGEST_ROW)
        status = launch(work, program, task, first);
    bl_cuda_work_free(work);
    return status;
}

bl_status bl_pixels_run(bl_device device, const bl_pixel_task *task) {
    if (!task->width || !task->height) return BL_OK;
    if (device == BL_DEVICE_CUDA) return run_on_card(task);
    steps[task->step].on_host(*task);
    return BL_OK;
}
