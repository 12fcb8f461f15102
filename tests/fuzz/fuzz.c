/* libFuzzer's way into each parser. BACKLIGHT_PARSER names one by the extension of its files. */
#include "base/memory.h"
#include "formats/curves.h"
#include "formats/mesh.h"
#include "formats/model/model.h"
#include "formats/xml.h"

#include <backlight/image.h>
#include <backlight/volume.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/dev/shm/backlight-fuzz-XXXXXX", path[64];

static bl_status mesh(bl_status (*read)(bl_mesh_data *, const char *, const bl_mesh_options *)) {
    bl_mesh_data data;
    bl_status status = read(&data, path, NULL);
    bl_mesh_data_clear(&data);
    return status;
}

static bl_status ply(void) { return mesh(bl_mesh_read_ply); }
static bl_status stl(void) { return mesh(bl_mesh_read_stl); }
static bl_status serialized(void) { return mesh(bl_mesh_read_serialized); }

static bl_status picture(void) {
    bl_image *image = NULL;
    bl_status status = bl_image_read(&image, path, NULL);
    bl_image_release(image);
    return status;
}

static bl_status vol(void) {
    bl_grid grid;
    bl_status status = bl_grid_read(&grid, path);
    if (status == BL_OK) bl_grid_clear(&grid);
    return status;
}

static bl_status curves(void) {
    bl_curve_data data;
    bl_status status = bl_curves_read(&data, path, 4);
    bl_curve_data_clear(&data);
    return status;
}

static bl_status xml(void) {
    bl_document *document = NULL;
    bl_status status = bl_xml_read(&document, path, NULL);
    bl_document_free(document);
    return status;
}

static void describe(void *document) {
    bl_document_from_model(document, path);
    bl_mesh_data merged;
    bl_must(bl_model_merge(&merged, ((bl_document *)document)->models));
    bl_mesh_data_clear(&merged);
}

static bl_status model(void) {
    bl_document *document = NULL;
    BL_TRY(bl_document_new(&document));
    bl_status status = bl_protect(describe, document);
    bl_document_free(document);
    return status;
}

static void read_materials(void *into) { bl_model_read_mtl(into, path); }

static bl_status mtl(void) {
    bl_model into = {0};
    bl_status status = bl_protect(read_materials, &into);
    bl_arena_clear(&into.arena);
    return status;
}

static const struct {
    const char *name;
    bl_status (*read)(void);
} parsers[] = {{"xml", xml},
               {"obj", model},
               {"mtl", mtl},
               {"glb", model},
               {"ply", ply},
               {"stl", stl},
               {"serialized", serialized},
               {"txt", curves},
               {"vol", vol},
               {"exr", picture},
               {"hdr", picture},
               {"pfm", picture},
               {"pgm", picture},
               {"bmp", picture},
               {"tga", picture},
               {"jpg", picture},
               {"png", picture}};

static bl_status (*chosen)(void);

static void ignore(void *user, bl_log_level level, const char *message) {
    (void)user, (void)level, (void)message;
}

static void tidy(void) { unlink(path), rmdir(folder); }

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *name = getenv("BACKLIGHT_PARSER");
    for (size_t i = 0; name && i < BL_COUNT(parsers); i++)
        if (!strcmp(name, parsers[i].name)) chosen = parsers[i].read;
    if (!chosen) {
        for (size_t i = 0; i < BL_COUNT(parsers); i++) puts(parsers[i].name);
        exit(name != NULL);
    }
    if (!mkdtemp(folder) || atexit(tidy) != 0) exit(1);
    snprintf(path, sizeof path, "%s/input.%s", folder, name);
    bl_set_log(ignore, NULL);
    return 0;
}

/* A refusal has to say why, and is never the library's own fault. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
    bl_status status = chosen();
    if (status == BL_INTERNAL || (status != BL_OK && !*bl_last_error())) abort();
    return 0;
}
