/* Pictures as files hold them: any number of named channels of any type. For plain linear floats, image.h
 * is simpler.
 *
 *     bl_bitmap *photo, *grey;
 *     bl_bitmap_read(&photo, "photo.jpg");
 *     bl_bitmap_new(&grey, photo->width, photo->height, 1, BL_COMPONENT_F32);
 *     bl_bitmap_convert(grey, photo);
 *     bl_bitmap_write(grey, "grey.exr", NULL); */
#ifndef BACKLIGHT_BITMAP_H
#define BACKLIGHT_BITMAP_H

#include "core.h"

/* An integer stands for its share of the type's largest value. */
typedef enum bl_component {
    BL_COMPONENT_I8,
    BL_COMPONENT_U8,
    BL_COMPONENT_I16,
    BL_COMPONENT_U16,
    BL_COMPONENT_I32,
    BL_COMPONENT_U32,
    BL_COMPONENT_I64,
    BL_COMPONENT_U64,
    BL_COMPONENT_F16,
    BL_COMPONENT_F32,
    BL_COMPONENT_F64,
    BL_COMPONENT_COUNT,
} bl_component;

/* Metadata. EXR holds any; PNG holds text. */
typedef struct bl_note {
    const char *name;
    enum { BL_NOTE_TEXT, BL_NOTE_INTEGER, BL_NOTE_NUMBER, BL_NOTE_VECTOR, BL_NOTE_MATRIX } type;
    const char *text;
    double numbers[16]; /* one, three, or a matrix's rows */
} bl_note;

/* You may fill one in over memory of your own. A name is a letter, perhaps after a layer as in "albedo.R":
 * R, G, B or X, Y, Z are colours, A is alpha, and a plain W is a sum of weights. Other names are data. */
typedef struct bl_bitmap {
    uint32_t width, height, channels;
    bl_component component;
    void *data;               /* pixel by pixel, and row by row from the top */
    const char *const *names; /* NULL: Y, YA, RGB or RGBA, by their number */
    bool srgb;                /* all but A and W are encoded by the sRGB curve */
    bool premultiplied;       /* by the alpha of their layer */
    const bl_note *notes;
    size_t note_count;
} bl_bitmap;

/* A black, linear bitmap. Fails with BL_INVALID if a size is zero. */
BL_API bl_status bl_bitmap_new(bl_bitmap **out, uint32_t width, uint32_t height, uint32_t channels,
                               bl_component component);
/* For those that this library made. */
BL_API void bl_bitmap_release(bl_bitmap *bitmap);

BL_API size_t bl_bitmap_bytes(const bl_bitmap *bitmap);
BL_API const char *bl_bitmap_name(const bl_bitmap *bitmap, uint32_t channel);

/* --- Pixels. Each of these fails with BL_INVALID if the two do not fit together. --- */

/* Fills each of the target's channels from that of the same name, or else from the other colours of its
 * layer; a missing A or W is 1. Divides by a W that the target lacks. Integers are clamped and rounded. */
BL_API bl_status bl_bitmap_convert(bl_bitmap *target, const bl_bitmap *source);

typedef struct bl_bitmap_window {
    int32_t source[2], target[2], size[2]; /* x and y */
} bl_bitmap_window;

/* Adds as much of the window as lies in both. Integers saturate. */
BL_API bl_status bl_bitmap_add(bl_bitmap *target, const bl_bitmap *source, bl_bitmap_window window);

typedef enum bl_edge { BL_EDGE_CLAMP, BL_EDGE_REPEAT, BL_EDGE_MIRROR, BL_EDGE_ZERO, BL_EDGE_ONE } bl_edge;

typedef struct bl_resampling {
    float radius; /* of the filter, in pixels of the coarser of the two */
    /* Replaces each distance with the filter's weight there. */
    bl_status (*filter)(void *user, float *distances, size_t count);
    void *user;
    bl_edge edges[2]; /* what lies outside, in x and in y */
    double low, high; /* results are clamped to these, unless both are zero */
} bl_resampling;

/* Scales the stored values to the target's size. An axis that keeps its length is copied. */
BL_API bl_status bl_bitmap_resample(bl_bitmap *target, const bl_bitmap *source, const bl_resampling *how);

/* --- Files. These fail with BL_IO, BL_INVALID or BL_UNSUPPORTED. --- */

typedef enum bl_file_format {
    BL_FILE_AUTO,
    BL_FILE_EXR,
    BL_FILE_PNG,
    BL_FILE_JPEG,
    BL_FILE_PFM,
    BL_FILE_HDR,
    BL_FILE_PPM,
    BL_FILE_BMP, /* only read, as is the next */
    BL_FILE_TGA,
} bl_file_format;

/* The format of a file's bytes, or BL_FILE_AUTO. */
BL_API bl_file_format bl_bitmap_detect(const void *bytes, size_t size);

BL_API bl_status bl_bitmap_read(bl_bitmap **out, const char *path);
/* A zero follows the bytes. */
BL_API bl_status bl_bitmap_decode(bl_bitmap **out, const void *bytes, size_t size);

typedef struct bl_bitmap_write_options {
    bl_file_format format; /* by default, the one that the extension names */
    uint32_t quality;      /* of a JPEG, up to 100 */
} bl_bitmap_write_options;

/* Writes whole or not at all. What the format cannot hold as it is gets converted, to sRGB integers or to
 * linear floats, and channels that are left out get a warning. `options` may be NULL. */
BL_API bl_status bl_bitmap_write(const bl_bitmap *bitmap, const char *path,
                                 const bl_bitmap_write_options *options);

/* The same into memory, which `take` borrows. The options must give the format. */
BL_API bl_status bl_bitmap_encode(const bl_bitmap *bitmap, const bl_bitmap_write_options *options,
                                  bl_status (*take)(void *user, const void *bytes, size_t size), void *user);

#endif
