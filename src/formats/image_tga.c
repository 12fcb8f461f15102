/* TGA, which is only read. */
#include "formats/image_codec.h"

enum { HEADER = 18, LONGEST_PACKET = 128 };
enum { MAPPED = 1, TRUE_COLOUR = 2, GREY = 3, PACKED = 8 };
enum { LEFTWARDS = 16, DOWNWARDS = 32 };

typedef struct tga {
    const bl_image_input *in;
    uint32_t type, bits, order;
    uint32_t first_entry, entry_count, colour_bits; /* of the palette; without one, `colour_bits` is `bits` */
    size_t palette;
    bool packed;
} tga;

static size_t bytes_of(uint32_t bits) { return (bits + 7) / 8; }

static bool is_known(const tga *t) {
    bool small = t->bits == 8 || t->bits == 16;
    uint32_t c = t->colour_bits;
    if (t->type == GREY) return small;
    return (t->type == TRUE_COLOUR || (t->type == MAPPED && small)) &&
           (c == 15 || c == 16 || c == 24 || c == 32);
}

/* Programs set the last bit of a 16-bit colour at whim, so it is no alpha here. */
static uint32_t channels_of(const tga *t) {
    return t->type == GREY ? t->bits / 8 : t->colour_bits == 32 ? 4 : 3;
}

static bl_status put_pixel(const tga *t, size_t number, size_t at) {
    static const uint32_t masks[][4] = {
        {0xff, 0xff00}, {0x7c00, 0x3e0, 0x1f}, {0xff0000, 0xff00, 0xff, 0xff000000}};
    const bl_bitmap *image = t->in->image;
    uint32_t value = bl_image_field(t->in, at, bytes_of(t->bits));
    if (t->type == MAPPED) {
        size_t entry = value - t->first_entry, size = bytes_of(t->colour_bits);
        if (entry >= t->entry_count)
            return bl_fail(BL_INVALID, "byte %zu: the palette has no colour %u", at, value);
        value = bl_image_field(t->in, t->palette + entry * size, size);
    }
    size_t x = number % image->width, y = number / image->width;
    uint8_t *row = bl_bitmap_row(image, t->order & DOWNWARDS ? y : image->height - 1 - y);
    uint8_t *out = row + (t->order & LEFTWARDS ? image->width - 1 - x : x) * image->channels;
    const uint32_t *mask = masks[t->type == GREY ? 0 : t->colour_bits <= 16 ? 1 : 2];
    for (uint32_t c = 0; c < image->channels; c++) out[c] = bl_masked_byte(value, mask[c]);
    return BL_OK;
}

/* A packet starts with its length less one, and the high bit says that it repeats one pixel. */
static bl_status read_pixels(const tga *t, size_t at) {
    const bl_image_input *in = t->in;
    size_t total = (size_t)in->image->width * in->image->height, size = bytes_of(t->bits);
    for (size_t done = 0; done < total;) {
        if (at >= in->size) return bl_image_cut_off(in);
        bool run = t->packed && in->data[at] >= LONGEST_PACKET;
        size_t count = t->packed ? in->data[at++] % LONGEST_PACKET + 1 : total,
               stored = (run ? 1 : count) * size;
        if (count > total - done) return bl_fail(BL_INVALID, "byte %zu: a packet passes the last pixel", at);
        if (stored > in->size - at) return bl_image_cut_off(in);
        for (size_t i = 0; i < count; i++) BL_TRY(put_pixel(t, done++, at + (run ? 0 : i * size)));
        at += stored;
    }
    return BL_OK;
}

bl_status bl_tga_decode(bl_image_input *in) {
    if (in->size < HEADER) return bl_image_cut_off(in);
    const uint8_t *header = in->data;
    tga t = {in,
             .type = header[2] & ~PACKED,
             .bits = header[16],
             .order = header[17],
             .first_entry = bl_image_field(in, 3, 2),
             .entry_count = header[1] ? bl_image_field(in, 5, 2) : 0,
             .palette = HEADER + header[0],
             .packed = header[2] & PACKED};
    t.colour_bits = t.type == MAPPED ? header[7] : t.bits;
    if (header[1] > 1 || !is_known(&t))
        return bl_fail(BL_UNSUPPORTED, "TGA of type %u with %u bits a pixel is not supported", header[2],
                       t.bits);
    uint32_t width = bl_image_field(in, 12, 2), height = bl_image_field(in, 14, 2);
    size_t start = t.palette + t.entry_count * bytes_of(header[7]);
    double bytes = (double)width * height * (double)bytes_of(t.bits) / (t.packed ? LONGEST_PACKET : 1);
    BL_TRY(bl_image_claim(in, width, height, channels_of(&t), BL_COMPONENT_U8, (double)start + bytes));
    return read_pixels(&t, start);
}
