/* Saves a scene: its description with the edits put in, and its edited textures and meshes beside it. */
#include "base/file.h"
#include "formats/xml.h"
#include "plugins/residence.h"
#include "render/scene/scene.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct saver {
    const bl_scene *scene;
    const char *path;
    bl_writing writing;
} saver;

/* Ignoring case, as some file systems do. */
static int by_name(const void *a, const void *b) {
    return strcasecmp(((const bl_saved_picture *)a)->name, ((const bl_saved_picture *)b)->name);
}

static void check_names(bl_saved_picture *pictures, uint32_t count) {
    if (count > 1) qsort(pictures, count, sizeof *pictures, by_name);
    for (uint32_t i = 1; i < count; i++)
        if (!by_name(&pictures[i - 1], &pictures[i]))
            bl_throw(BL_UNSUPPORTED, "\"%s\" and \"%s\" would both be saved as %s; give one another id",
                     pictures[i - 1].slot->key, pictures[i].slot->key, pictures[i].name);
}

static bl_status write_picture(const bl_saved_picture *picture, const char *path) {
    if (picture->bytes) return bl_file_write(path, picture->bytes, picture->size);
    const bl_slot *slot = picture->slot;
    size_t stride = (size_t)slot->width * slot->channels, margin = (size_t)picture->margin * slot->channels;
    size_t row = stride - 2 * margin;
    bl_image *image = NULL;
    void *texels = slot->data;
    BL_TRY(bl_fetch_to_host(&texels, slot->array));
    BL_TRY(bl_image_new(&image, slot->width - 2 * picture->margin, (uint32_t)(slot->count / stride),
                        slot->channels));
    for (size_t y = 0; y < image->height; y++)
        memcpy(image->pixels + y * row, (const float *)texels + y * stride + margin, row * sizeof(float));
    bl_status status = bl_image_write(image, path);
    bl_image_release(image);
    return status;
}

/* Whatever is refused is refused before any file is written, and the textures precede the file that names
 * them. */
static void save(void *argument) {
    saver *s = argument;
    bl_writing *w = &s->writing;
    bl_must(bl_document_copy(&w->document, s->scene->document));
    bl_describe_edits(w, &s->scene->objects, s->scene->made);
    check_names(w->pictures.items, w->pictures.count);
    const char *slash = strrchr(s->path, '/');
    int folder = slash ? (int)(slash + 1 - s->path) : 0;
    for (uint32_t i = 0; i < w->pictures.count; i++) {
        const bl_saved_picture *picture = &w->pictures.items[i];
        bl_must(write_picture(picture, bl_arena_format(w->arena, "%.*s%s", folder, s->path, picture->name)));
    }
    bl_must(bl_xml_write(w->document, s->path));
}

bl_status bl_scene_save(const bl_scene *scene, const char *path) {
    if (!scene->document)
        return bl_fail(BL_UNSUPPORTED, "only a scene that was loaded from XML can be saved");
    bl_arena scratch = {0};
    saver s = {scene, path, {.arena = &scratch}};
    bl_status status = bl_protect(save, &s);
    bl_document_free(s.writing.document);
    bl_arena_clear(&scratch);
    return status;
}
