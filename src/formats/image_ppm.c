/* Netpbm's binary pictures: "P6" for RGB or "P5" for grey, the width, the height, the largest value, one
 * blank, and then integers of one byte, or above 255 of two with the high one first. */
#include "formats/image_codec.h"

#include "formats/number.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const char *scan_field(int64_t *out, const char *text) {
    if (!text) return NULL;
    while (*(text += strspn(text, BLANKS)) == '#') text += strcspn(text, "\r\n");
    return bl_scan_integer(out, text);
}

/* Stretches them to the whole range of their type. */
static void read_values(const bl_bitmap *image, const uint8_t *at, uint32_t largest) {
    size_t count = (size_t)image->width * image->height * image->channels;
    bool wide = image->component == BL_COMPONENT_U16;
    for (size_t i = 0; i < count; i++) {
        uint32_t value = wide ? at[2 * i] << 8 | at[2 * i + 1] : at[i];
        value = (BL_MIN(value, largest) * (wide ? UINT16_MAX : UINT8_MAX) + largest / 2) / largest;
        if (wide) ((uint16_t *)image->data)[i] = (uint16_t)value;
        else ((uint8_t *)image->data)[i] = (uint8_t)value;
    }
}

bl_status bl_ppm_decode(bl_image_input *in) {
    const char *text = (const char *)in->data;
    int64_t width = 0, height = 0, largest = 0;
    const char *at = scan_field(&largest, scan_field(&height, scan_field(&width, text + 2)));
    if (!at || !strspn(at, BLANKS) || largest < 1 || largest > UINT16_MAX)
        return bl_fail(BL_INVALID, "the PPM header is not a width, a height and a largest value up to 65535");
    uint32_t channels = text[1] == '6' ? 3 : 1;
    bl_component type = largest > UINT8_MAX ? BL_COMPONENT_U16 : BL_COMPONENT_U8;
    double bytes = (double)(channels * bl_component_size(type)) * (double)width * (double)height;
    BL_TRY(bl_image_claim(in, width, height, channels, type, (double)(at + 1 - text) + bytes));
    /* The first value may look like a line feed, so only the file's length tells a header with CR LF. */
    if (at[0] == '\r' && at[1] == '\n' && (double)(at + 2 - text) + bytes <= (double)in->size) at++;
    read_values(in->image, (const uint8_t *)at + 1, (uint32_t)largest);
    return BL_OK;
}

bl_status bl_ppm_encode(bl_text *out, const bl_bitmap *image, uint32_t quality) {
    (void)quality;
    bool wide = image->component == BL_COMPONENT_U16;
    bl_text_printf(out, "P6\n%u %u\n%d\n", image->width, image->height, wide ? UINT16_MAX : UINT8_MAX);
    size_t start = out->size;
    bl_text_append(out, image->data, bl_bitmap_bytes(image));
    for (size_t i = start; wide && i < out->size; i += 2) {
        char low = out->data[i];
        out->data[i] = out->data[i + 1];
        out->data[i + 1] = low;
    }
    return BL_OK;
}
