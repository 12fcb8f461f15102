/* A way into each parser. */
#include "fuzz.h"

#include "base/file.h"
#include "base/memory.h"
#include "formats/curves.h"
#include "formats/mesh.h"
#include "formats/model/model.h"
#include "formats/xml.h"
#include "ir/text.h"
#include "ir/verify.h"

#include <backlight/image.h>
#include <backlight/volume.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static bl_status mesh(const char *path,
                      bl_status (*read)(bl_mesh_data *, const char *, const bl_mesh_options *)) {
    bl_mesh_data data;
    bl_status status = read(&data, path, NULL);
    bl_mesh_data_clear(&data);
    return status;
}

static bl_status ply(const char *path) { return mesh(path, bl_mesh_read_ply); }
static bl_status stl(const char *path) { return mesh(path, bl_mesh_read_stl); }
static bl_status serialized(const char *path) { return mesh(path, bl_mesh_read_serialized); }

static bl_status picture(const char *path) {
    bl_image *image = NULL;
    bl_status status = bl_image_read(&image, path, NULL);
    bl_image_release(image);
    return status;
}

static bl_status vol(const char *path) {
    bl_grid grid;
    bl_status status = bl_grid_read(&grid, path);
    if (status == BL_OK) bl_grid_clear(&grid);
    return status;
}

static bl_status curves(const char *path) {
    bl_curve_data data;
    bl_status status = bl_curves_read(&data, path, 4);
    bl_curve_data_clear(&data);
    return status;
}

static bl_status xml(const char *path) {
    bl_document *document = NULL;
    bl_status status = bl_xml_read(&document, path, NULL);
    bl_document_free(document);
    return status;
}

static bl_status spectrum(const char *path) {
    static const char scene[] =
        "<bsdf version='3.0.0' type='diffuse'><spectrum name='a' filename='input.spd'/></bsdf>";
    char beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%s.xml", path);
    if (bl_file_write(beside, scene, strlen(scene)) != BL_OK) abort();
    bl_status status = xml(beside);
    remove(beside);
    return status;
}

typedef struct job {
    void *into;
    const char *path;
} job;

static void describe(void *argument) {
    const job *j = argument;
    bl_document_from_model(j->into, j->path);
    bl_mesh_data merged;
    bl_must(bl_model_merge(&merged, ((bl_document *)j->into)->models));
    bl_mesh_data_clear(&merged);
}

static bl_status model(const char *path) {
    bl_document *document = NULL;
    BL_TRY(bl_document_new(&document));
    bl_status status = bl_protect(describe, &(job){document, path});
    bl_document_free(document);
    return status;
}

static bl_status obj(const char *path) {
    bl_status status = mesh(path, bl_mesh_read_obj);
    return status == BL_OK ? model(path) : status;
}

static void read_materials(void *argument) {
    const job *j = argument;
    bl_model_read_mtl(j->into, j->path);
}

static bl_status mtl(const char *path) {
    bl_model into = {0};
    bl_status status = bl_protect(read_materials, &(job){&into, path});
    bl_arena_clear(&into.arena);
    return status;
}

/* The verifier sees what was parsed. Here its complaints are the text's fault. */
static bl_status ir(const char *path) {
    bl_text file = {0};
    bl_module module = {0};
    bl_status status = bl_file_read(&file, path);
    if (status == BL_OK) status = bl_module_parse(&module, path, file.data, file.size);
    for (uint32_t i = 0; status == BL_OK && i < module.funcs.count; i++)
        if (bl_func_verify(module.funcs.items[i], "the fuzzer") != BL_OK) status = BL_INVALID;
    bl_module_clear(&module);
    bl_text_clear(&file);
    return status;
}

/* Changes the first mesh inside its zlib stream, whose checksum would refuse a change from outside. */
static size_t mutate_serialized(uint8_t *bytes, size_t size, size_t room) {
    enum { HEADER = 4 };
    static uint8_t plain[8192];
    uLongf length = sizeof plain, packed = room - HEADER;
    if (size <= HEADER || uncompress(plain, &length, bytes + HEADER, size - HEADER) != Z_OK)
        return LLVMFuzzerMutate(bytes, size, room);
    length = LLVMFuzzerMutate(plain, length, sizeof plain);
    return compress2(bytes + HEADER, &packed, plain, length, Z_NO_COMPRESSION) == Z_OK ? HEADER + packed
                                                                                       : size;
}

const fuzz_parser fuzz_parsers[] = {
    {"xml", .read = xml},
    {"spd", .read = spectrum},
    {"obj", .read = obj},
    {"mtl", .read = mtl},
    {"gltf", .read = model},
    {"glb", .read = model},
    {"ply", .read = ply},
    {"stl", .read = stl},
    {"serialized", .read = serialized, .mutate = mutate_serialized},
    {"txt", .read = curves},
    {"vol", .read = vol},
    {"exr", .read = picture},
    {"hdr", .read = picture},
    {"pfm", .read = picture},
    {"ppm", .read = picture},
    {"bmp", .read = picture},
    {"tga", .read = picture},
    {"jpg", .read = picture},
    {"png", .read = picture},
    {"ir", .read = ir},
    {"checkpoint", .read = fuzz_read_checkpoint},
    {0},
};
