/* Which format a file is in, and reading it. */
#include "formats/image_codec.h"

#include "base/file.h"

#include <string.h>
#include <strings.h>

typedef struct reader {
    const char *signature, *name;
    bl_file_format format;
    bl_status (*decode)(bl_image_input *in);
} reader;

/* Those without a decoder are here to be refused by name. */
static const reader readers[] = {
    {"v/1\1", "EXR", BL_FILE_EXR, bl_exr_decode},
    {"\x89PNG", "PNG", BL_FILE_PNG, bl_png_decode},
    {"\xff\xd8\xff", "JPEG", BL_FILE_JPEG, bl_jpeg_decode},
    {"PF", "PFM", BL_FILE_PFM, bl_pfm_decode},
    {"Pf", "PFM", BL_FILE_PFM, bl_pfm_decode},
    {"#?", "Radiance HDR", BL_FILE_HDR, bl_hdr_decode},
    {"P5", "PGM", BL_FILE_PPM, bl_ppm_decode},
    {"P6", "PPM", BL_FILE_PPM, bl_ppm_decode},
    {"BM", "BMP", BL_FILE_BMP, bl_bmp_decode},
    {"P2", "text PGM", BL_FILE_AUTO, NULL},
    {"P3", "text PPM", BL_FILE_AUTO, NULL},
    {"GIF8", "GIF", BL_FILE_AUTO, NULL},
    {"II*", "TIFF", BL_FILE_AUTO, NULL},
    {"MM", "TIFF", BL_FILE_AUTO, NULL},
    {"RIFF", "WebP", BL_FILE_AUTO, NULL},
};

/* Its signature is at the end, and only since its second version. */
static const reader tga = {"TRUEVISION-XFILE.", "TGA", BL_FILE_TGA, bl_tga_decode};

static const reader *find_reader(const char *bytes, size_t size, const char *path) {
    for (const reader *r = readers; r < readers + BL_COUNT(readers); r++)
        if (size >= strlen(r->signature) && !memcmp(bytes, r->signature, strlen(r->signature))) return r;
    size_t footer = strlen(tga.signature) + 1;
    const char *extension = strrchr(path, '.');
    if (size >= footer && !memcmp(bytes + size - footer, tga.signature, footer)) return &tga;
    return extension && !strcasecmp(extension, ".tga") ? &tga : NULL;
}

bl_file_format bl_bitmap_detect(const void *bytes, size_t size) {
    const reader *r = find_reader(bytes, size, "");
    return r ? r->format : BL_FILE_AUTO;
}

bl_status bl_image_claim(bl_image_input *in, int64_t width, int64_t height, uint32_t channels,
                         bl_component component, double least_bytes) {
    long long w = width, h = height;
    if (w < 1 || h < 1) return bl_fail(BL_INVALID, "the header gives a size of %lldx%lld pixels", w, h);
    if (least_bytes > (double)in->size)
        return bl_fail(BL_INVALID, "the header promises %lldx%lld pixels, but the file ends at byte %zu", w,
                       h, in->size);
    if (w > BL_MAX_IMAGE_PIXELS / h)
        return bl_fail(BL_UNSUPPORTED, "%lldx%lld is more than the limit of 2^30 pixels", w, h);
    BL_TRY(bl_bitmap_new(&in->image, (uint32_t)w, (uint32_t)h, channels, component));
    in->image->srgb = component <= BL_COMPONENT_U16;
    return BL_OK;
}

static bl_status decode_any(bl_image_input *in) {
    if (!in->size) return bl_fail(BL_INVALID, "the file is empty");
    const reader *r = find_reader((const char *)in->data, in->size, in->path);
    if (!r)
        return bl_fail(BL_INVALID, "it is not an EXR, PNG, JPEG, PFM, Radiance HDR, PPM, BMP or TGA picture");
    if (r->decode) return r->decode(in);
    return bl_fail(BL_UNSUPPORTED, "%s pictures are not supported; convert it to PNG or EXR", r->name);
}

bl_status bl_bitmap_decode_as(bl_bitmap **out, bl_image_input in) {
    bl_status status = decode_any(&in);
    if (status != BL_OK) {
        bl_place_error((bl_place){.file = in.path});
        bl_bitmap_release(in.image);
    }
    *out = status == BL_OK ? in.image : NULL;
    return status;
}

bl_status bl_bitmap_decode(bl_bitmap **out, const void *bytes, size_t size) {
    return bl_bitmap_decode_as(out, (bl_image_input){.path = "<memory>", .data = bytes, .size = size});
}

bl_status bl_bitmap_read_as(bl_bitmap **out, const char *path, bool raw) {
    bl_text file = {0};
    *out = NULL;
    bl_status status = bl_file_read(&file, path);
    if (status == BL_OK)
        status = bl_bitmap_decode_as(
            out, (bl_image_input){path, (const uint8_t *)file.data, file.size, .raw = raw});
    bl_text_clear(&file);
    return status;
}

bl_status bl_bitmap_read(bl_bitmap **out, const char *path) { return bl_bitmap_read_as(out, path, false); }
