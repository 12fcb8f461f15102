/* Bounds on where threads reach, against the indices themselves. */
#include "array/launch/launcher.h"
#include "support/harness.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 300, HEIGHT = 40, CELLS = WIDTH * HEIGHT, SLACK = 2 * BL_MAX_WIDTH };

static int clamped(int x, int y) { return BL_MAX(y - 1, 0) * WIDTH + x; }
static int wrapped(int x, int y) { return (y ? y - 1 : HEIGHT - 1) * WIDTH + x; }
static int mirrored(int x, int y) { return CELLS - 1 - (y * WIDTH + x) / 2; }
static int transposed(int x, int y) { return x * HEIGHT + y; }

/* Each text makes %i of the coordinates and the sizes. */
static const struct {
    const char *text;
    int (*index)(int x, int y);
} cases[] = {
    {"%a: i32 = isub %y, 1\n%c: bool = slt %a, 0\n%r: i32 = select %c, 0, %a\n"
     "%b: i32 = imul %r, %width\n%i: i32 = iadd %b, %x\n",
     clamped},
    {"%a: i32 = isub %y, 1\n%e: i32 = iadd %a, %height\n%c: bool = ult %e, %height\n%r: i32 = select %c, %e, %a\n"
     "%b: i32 = imul %r, %width\n%i: i32 = iadd %b, %x\n",
     wrapped},
    {"%a: i32 = imul %y, %width\n%b: i32 = iadd %a, %x\n%h: i32 = sdiv %b, 2\n%i: i32 = isub 11999, %h\n",
     mirrored},
    {"%a: i32 = imul %x, %height\n%i: i32 = iadd %a, %y\n", transposed},
};

static bl_interval reach_of(const bl_ir_kernel *kernel, uint32_t first, uint32_t last) {
    bl_kernel_argument arguments[] = {{0}, {.bits = WIDTH}, {.bits = HEIGHT}};
    bl_kernel_launch launch = {.extents = {WIDTH, HEIGHT, 1, 1}, .arguments = arguments, .argument_count = 3};
    bl_span spans[7] = {[BL_COORDINATES] = {NULL, CELLS * sizeof(float)}};
    bl_launcher l = {.launch = &launch, .routine = kernel->routine, .count = BL_COUNT(spans), .spans = spans};
    bl_interval bytes = bl_find_reach(&l, first, last)[BL_COORDINATES];
    bl_arena_clear(&l.arena);
    return (bl_interval){bytes.low / 4, bytes.high / 4};
}

TEST(the_reach_holds_every_index_and_is_tight_within_a_row) {
    for (size_t c = 0; c < BL_COUNT(cases); c++) {
        char text[512];
        (void)snprintf(text, sizeof text,
                       "func @kernel(%%x: i32, %%y: i32, %%z: i32, %%w: i32, %%out: mem, %%width: i32, "
                       "%%height: i32) {\n%saccumulate %%out[%%i], 1.0\n}\n",
                       cases[c].text);
        bl_ir_kernel *kernel;
        CHECK_OK(bl_ir_kernel_new(&kernel, text, strlen(text), false));
        for (int first = 0; first < CELLS; first += 97) {
            int last = BL_MIN(first + first % 701, CELLS - 1), low = CELLS, high = 0;
            for (int t = first; t <= last; t++) {
                int index = cases[c].index(t % WIDTH, t / WIDTH);
                low = BL_MIN(low, index), high = BL_MAX(high, index);
            }
            bl_interval reach = reach_of(kernel, first, last);
            CHECK(reach.low <= low && reach.high >= high);
            CHECK(first / WIDTH != last / WIDTH || reach.high - reach.low <= high - low + SLACK);
        }
        bl_ir_kernel_release(kernel);
    }
}
