/* The checkpoint's reader, with a bare fit in place of one that has a scene. */
#include "fuzz.h"

#include "base/file.h"
#include "fit/state.h"
#include "render/scene/scene.h"

#include <string.h>
#include <zlib.h>

/* These two stand in for the rest of src/fit, which would bring the renderer and LLVM along. */
bl_status bl_fit_advance(bl_fit *fit) { return (void)fit, BL_OK; }
const char *bl_loss_name(bl_loss loss) { return loss == BL_LOSS_L2 ? "l2" : NULL; }

/* The stored checkpoint belongs to this fit, once its two checksums of names and targets are zero. */
static bl_fit *bare_fit(void) {
    static bl_scene scene;
    static bl_unknown unknown;
    static bl_fit_view view;
    static float state[105], next[105];
    static bl_fit fit;
    fit = (bl_fit){.scene = &scene,
                   .options = {.seed = 7, .samples = 8, .rate = 0.05f},
                   .info.steps = UINT32_MAX,
                   .unknowns = &unknown,
                   .views = &view,
                   .state = state,
                   .next = next,
                   .state_count = BL_COUNT(state)};
    return &fit;
}

static void mend_checksums(const char *path) {
    enum { CHECKSUMS_AT = 40, CHECKSUMS_SIZE = 8, CRC_SIZE = 4 };
    bl_text file = {0};
    if (bl_file_read(&file, path) == BL_OK && file.size >= CHECKSUMS_AT + CHECKSUMS_SIZE) {
        memset(file.data + CHECKSUMS_AT, 0, CHECKSUMS_SIZE);
        uint32_t crc = (uint32_t)crc32_z(0, (const uint8_t *)file.data, file.size - CRC_SIZE);
        memcpy(file.data + file.size - CRC_SIZE, &crc, CRC_SIZE);
        bl_file_write(path, file.data, file.size);
    }
    bl_text_clear(&file);
}

/* As it is, and then with the checksums that would refuse any change. */
bl_status fuzz_read_checkpoint(const char *path) {
    if (bl_fit_read_checkpoint(bare_fit(), path) == BL_INTERNAL) return BL_INTERNAL;
    mend_checksums(path);
    return bl_fit_read_checkpoint(bare_fit(), path);
}
