/* The checkpoint file: a header, the state, the loss curve, and a CRC-32 of all that.
 * docs/command.md gives it byte by byte. Any change to it, or to the state's layout, is a new version. */
#include "base/file.h"
#include "fit/state.h"
#include "render/scene/scene.h"

#include <string.h>
#include <zlib.h>

#define MAGIC "BLFITCKP"
enum { VERSION = 1, MAGIC_SIZE = 8, CRC_SIZE = 4 };

typedef struct header {
    char magic[MAGIC_SIZE];
    uint32_t version, step;
    uint64_t seed;
    uint32_t samples, loss;
    float rate, latest_loss;
    uint32_t params_crc, targets_crc;
    uint64_t state_count;
} header;

_Static_assert(sizeof(header) == 56 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the header is written as it lies in memory");

static uint32_t extend_crc(uint32_t crc, const void *bytes, size_t size) {
    return (uint32_t)crc32_z(crc, bytes, size);
}

static header make_header(const bl_fit *fit) {
    header h = {.version = VERSION,
                .step = fit->info.step,
                .seed = fit->options.seed,
                .samples = fit->options.samples,
                .loss = fit->options.loss,
                .rate = fit->options.rate,
                .latest_loss = fit->info.loss,
                .state_count = fit->state_count};
    memcpy(h.magic, MAGIC, MAGIC_SIZE);
    for (const bl_unknown *u = fit->unknowns; u < fit->unknowns + fit->info.param_count; u++) {
        h.params_crc = extend_crc(h.params_crc, u->key, strlen(u->key) + 1);
        h.params_crc = extend_crc(h.params_crc, u->start, u->count * sizeof(float));
        if (u->smoother) h.params_crc = extend_crc(h.params_crc, &fit->options.smoothing, sizeof(float));
    }
    const uint32_t light[] = {fit->scene->variant.colour, fit->scene->variant.polarised};
    if (light[0] != BL_RGB || light[1]) h.params_crc = extend_crc(h.params_crc, light, sizeof light);
    for (const bl_fit_view *v = fit->views; v < fit->views + fit->view_count; v++) {
        size_t pixels = (size_t)v->target.width * v->target.height;
        h.targets_crc =
            extend_crc(h.targets_crc, v->target.pixels, bl_value_count(&v->target) * sizeof(float));
        h.targets_crc = extend_crc(h.targets_crc, v->weights, pixels * sizeof(float));
    }
    return h;
}

bl_status bl_fit_write_checkpoint(const bl_fit *fit, const char *path) {
    header h = make_header(fit);
    bl_text file = {0};
    bl_text_append(&file, &h, sizeof h);
    bl_text_append(&file, fit->state, fit->state_count * sizeof(float));
    bl_text_append(&file, fit->curve.losses, bl_curve_count(h.step) * sizeof(float));
    uint32_t crc = extend_crc(0, file.data, file.size);
    bl_text_append(&file, &crc, CRC_SIZE);
    bl_status status = file.status == BL_OK ? bl_file_write(path, file.data, file.size) : file.status;
    bl_text_clear(&file);
    return status;
}

static bl_status read_header(header *h, const bl_text *file) {
    if (file->size < MAGIC_SIZE || memcmp(file->data, MAGIC, MAGIC_SIZE) != 0)
        return bl_fail(BL_INVALID, "it is not a checkpoint");
    memcpy(h, file->data, BL_MIN(sizeof *h, file->size));
    if (h->version > VERSION)
        return bl_fail(BL_UNSUPPORTED, "it has format %u, and Backlight %s reads up to format %d", h->version,
                       bl_version(), VERSION);
    if (file->size < sizeof *h + CRC_SIZE) return bl_fail(BL_INVALID, "it is damaged: it ends too soon");
    uint32_t crc = extend_crc(0, file->data, file->size - CRC_SIZE);
    if (h->version != VERSION || memcmp(&crc, file->data + file->size - CRC_SIZE, CRC_SIZE) != 0)
        return bl_fail(BL_INVALID, "it is damaged: its checksum is wrong");
    return BL_OK;
}

static bl_status check_same_fit(const header *saved, const bl_fit *fit) {
    header ours = make_header(fit);
    if (saved->params_crc != ours.params_crc)
        return bl_fail(
            BL_INVALID,
            "that fit had other parameters or starts, another colour mode, or smoothed its meshes otherwise");
    if (saved->loss != ours.loss) {
        const char *name = bl_loss_name((bl_loss)saved->loss);
        return bl_fail(BL_INVALID, "that fit's loss was %s", name ? name : "another");
    }
    if (saved->targets_crc != ours.targets_crc || saved->state_count != ours.state_count)
        return bl_fail(BL_INVALID, "that fit had other targets");
    if (saved->seed != ours.seed)
        return bl_fail(BL_INVALID, "that fit's seed was %llu", (unsigned long long)saved->seed);
    if (saved->samples != ours.samples)
        return bl_fail(BL_INVALID, "that fit took %u samples a pixel", saved->samples);
    if (saved->rate != ours.rate) return bl_fail(BL_INVALID, "that fit's rate was %g", saved->rate);
    if (saved->step > fit->info.steps)
        return bl_fail(BL_INVALID, "that fit has taken %u steps, more than the %u asked for", saved->step,
                       fit->info.steps);
    return BL_OK;
}

static bl_status restore(bl_fit *fit, const bl_text *file) {
    header h = {0};
    BL_TRY(read_header(&h, file));
    BL_TRY(check_same_fit(&h, fit));
    size_t state_size = fit->state_count * sizeof(float), curve_size = bl_curve_count(h.step) * sizeof(float);
    if (file->size != sizeof h + state_size + curve_size + CRC_SIZE)
        return bl_fail(BL_INVALID, "it is damaged: its length is wrong");
    memcpy(fit->next, file->data + sizeof h, state_size);
    BL_TRY(bl_fit_advance(fit));
    memcpy(fit->curve.losses, file->data + sizeof h + state_size, curve_size);
    fit->info.step = fit->curve.steps = h.step;
    fit->info.done = h.step == fit->info.steps;
    fit->info.loss = h.latest_loss;
    return BL_OK;
}

bl_status bl_fit_read_checkpoint(bl_fit *fit, const char *path) {
    bl_text file = {0};
    bl_status status = bl_file_read(&file, path);
    if (status == BL_OK && (status = restore(fit, &file)) != BL_OK)
        bl_set_error("cannot resume from %s: %s", path, bl_last_error());
    bl_text_clear(&file);
    return status;
}
