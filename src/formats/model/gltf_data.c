/* Where a glTF file's bytes are: in a GLB's chunks, in files beside it, or in its own URIs. */
#include "formats/model/gltf.h"

#include "base/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Any number of meshes may use the same bytes, so what is decoded has to be limited. */
enum { VALUES_PER_BYTE = 64, FREE_VALUES = 1 << 20 };
enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

void bl_gltf_spend(bl_gltf *g, size_t values) {
    if (values > g->allowance)
        bl_gltf_rethrow(g, bl_fail(BL_UNSUPPORTED, "it asks for more than %d values for each of its bytes",
                                   VALUES_PER_BYTE));
    g->allowance -= values;
}

static uint32_t word_at(const bl_gltf *g, size_t at) {
    uint32_t word = 0;
    if (at + 4 > g->file.size) bl_gltf_throw(g, "the file ends too soon, at byte %zu", g->file.size);
    memcpy(&word, g->file.data + at, 4);
    return word;
}

static bl_gltf_bytes chunk_at(const bl_gltf *g, size_t at, const char *type) {
    size_t size = word_at(g, at);
    word_at(g, at + 4);
    if (memcmp(g->file.data + at + 4, type, 4) != 0)
        bl_gltf_throw(g, "the chunk at byte %zu is not %s", at, type);
    if (size > g->file.size - at - CHUNK_HEADER)
        bl_gltf_throw(g, "the chunk at byte %zu promises %zu bytes, but the file ends at byte %zu", at, size,
                      g->file.size);
    return (bl_gltf_bytes){(const uint8_t *)g->file.data + at + CHUNK_HEADER, size};
}

/* Some programs pad the chunk with zeros. */
static void parse_json(bl_gltf *g, bl_gltf_bytes text) {
    if (text.size >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3)) text.data += 3, text.size -= 3;
    while (text.size && !text.data[text.size - 1]) text.size--;
    json_error_t error;
    g->root = json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, &error);
    if (!g->root && json_error_code(&error) == json_error_out_of_memory) bl_rethrow(bl_fail_no_memory());
    if (!g->root)
        bl_throw_at(BL_INVALID, ((bl_place){g->model->path, (uint32_t)BL_MAX(error.line, 0)}),
                    "it is neither GLB nor glTF's JSON: %s", error.text);
    const char *version = bl_gltf_text(g, json_object_get(g->root, "asset"), "version", NULL);
    if (!version) bl_gltf_throw(g, "it is JSON, but has no \"asset\" with a \"version\", so it is not glTF");
    if (*version != '2')
        bl_gltf_rethrow(g, bl_fail(BL_UNSUPPORTED, "glTF %.20s is not supported, only 2", version));
}

static bl_gltf_bytes from_base64(const bl_gltf *g, bl_arena *arena, const char *uri) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256] = {0};
    for (size_t i = 0; digits[i]; i++) values[(uint8_t)digits[i]] = (uint8_t)(i + 1);
    const char *at = strstr(uri, ";base64,");
    if (!at) bl_gltf_throw(g, "its data is not in base64");
    uint8_t *out = BL_NEW(arena, uint8_t, strlen(at));
    size_t size = 0;
    uint32_t bits = 0, held = 0;
    for (at += strlen(";base64,"); *at && *at != '='; at++) {
        if (!values[(uint8_t)*at]) bl_gltf_throw(g, "character %td of its data is not base64", at - uri);
        bits = bits << 6 | (values[(uint8_t)*at] - 1U), held += 6;
        if (held >= 8) out[size++] = (uint8_t)(bits >> (held -= 8));
    }
    return (bl_gltf_bytes){out, size};
}

static const char *name_in(bl_gltf *g, const char *uri) {
    if (strstr(uri, "://") && strncmp(uri, "file://", 7) != 0)
        bl_gltf_rethrow(
            g, bl_fail(BL_UNSUPPORTED, "\"%.200s\" is no file; download it, and name the copy", uri));
    char *name = BL_NEW(&g->model->arena, char, strlen(uri) + 1), *to = name;
    for (const char *at = uri + (strncmp(uri, "file://", 7) ? 0 : 7); *at; at++) {
        bool escaped = *at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2]);
        *to++ = (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        if (escaped) at += 2;
    }
    return name;
}

static bl_gltf_bytes read_buffer(bl_gltf *g, const json_t *buffer, size_t binary_chunk) {
    const char *uri = bl_gltf_text(g, buffer, "uri", NULL);
    if (!uri && (g->item || !binary_chunk)) bl_gltf_throw(g, "it has no \"uri\"");
    if (!uri) return chunk_at(g, binary_chunk, "BIN\0");
    if (!strncmp(uri, "data:", 5)) return from_base64(g, &g->scratch, uri);
    bl_text *file = &g->files[g->item];
    bl_must(bl_file_read(
        file, bl_model_resolve(&g->scratch, g->document, name_in(g, uri), (bl_place){g->model->path, 0})));
    return (bl_gltf_bytes){(const uint8_t *)file->data, file->size};
}

static void read_buffers(bl_gltf *g, size_t binary_chunk) {
    const json_t *list = bl_gltf_list(g, g->root, "buffers");
    g->files = BL_NEW(&g->scratch, bl_text, json_array_size(list));
    g->buffers = BL_NEW(&g->scratch, bl_gltf_bytes, json_array_size(list));
    g->buffer_count = json_array_size(list);
    g->allowance = FREE_VALUES;
    for (g->list = "buffers", g->item = 0; g->item < g->buffer_count; g->item++) {
        const json_t *buffer = json_array_get(list, g->item);
        bl_gltf_bytes bytes = g->buffers[g->item] = read_buffer(g, buffer, binary_chunk);
        size_t promised = bl_gltf_count(g, buffer, "byteLength", 0);
        if (promised > bytes.size)
            bl_gltf_throw(g, "it promises %zu bytes, but has %zu", promised, bytes.size);
        g->allowance += VALUES_PER_BYTE * bytes.size;
    }
}

bl_gltf_bytes bl_gltf_view(const bl_gltf *g, const json_t *of) {
    const json_t *view = bl_gltf_follow(g, of, "bufferView", "bufferViews");
    size_t buffer =
        bl_gltf_index(g, json_object_get(view, "buffer"), bl_gltf_list(g, g->root, "buffers"), "buffers");
    if (buffer == SIZE_MAX) bl_gltf_throw(g, "it needs a \"bufferView\" with a \"buffer\"");
    size_t start = bl_gltf_count(g, view, "byteOffset", 0), size = bl_gltf_count(g, view, "byteLength", 0);
    size_t skipped = bl_gltf_count(g, of, "byteOffset", 0);
    if (start + size > g->buffers[buffer].size || skipped > size)
        bl_gltf_throw(g, "its bytes lie past the end of buffers[%zu]", buffer);
    return (bl_gltf_bytes){g->buffers[buffer].data + start + skipped, size - skipped};
}

static void read_pictures(bl_gltf *g) {
    const json_t *list = bl_gltf_list(g, g->root, "images");
    bl_arena *arena = &g->model->arena;
    for (g->list = "images", g->item = 0; g->item < json_array_size(list); g->item++) {
        const json_t *image = json_array_get(list, g->item);
        const char *uri = bl_gltf_text(g, image, "uri", NULL);
        bl_model_picture picture = {.place.file = g->model->path};
        if (uri && strncmp(uri, "data:", 5) != 0) {
            picture.name = name_in(g, uri);
        } else {
            bl_gltf_bytes bytes = uri ? from_base64(g, &g->scratch, uri) : bl_gltf_view(g, image);
            if (!uri) bl_gltf_spend(g, bytes.size);
            picture.bytes =
                memcpy(BL_NEW(arena, uint8_t, bytes.size + 1), bytes.data, picture.size = bytes.size);
        }
        BL_APPEND(arena, g->model->pictures, picture);
    }
}

static void check_extensions(bl_gltf *g) {
    static const char *const known[] = {"KHR_lights_punctual",
                                        "KHR_materials_clearcoat",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_ior",
                                        "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_transmission",
                                        "KHR_mesh_quantization",
                                        "KHR_texture_transform"};
    for (int required = 1; required >= 0; required--) {
        const json_t *names = bl_gltf_list(g, g->root, required ? "extensionsRequired" : "extensionsUsed");
        for (size_t i = 0; i < json_array_size(names); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            size_t k = 0;
            while (name && k < BL_COUNT(known) && strcmp(name, known[k]) != 0) k++;
            if (k < BL_COUNT(known)) continue;
            if (required)
                bl_gltf_rethrow(
                    g, bl_fail(BL_UNSUPPORTED, "it needs the extension %.80s, which is not supported", name));
            bl_log(BL_LOG_WARNING, "%s: the extension %.80s is left out", g->model->path, name);
        }
    }
}

void bl_gltf_open(bl_gltf *g) {
    bl_must(bl_file_read(&g->file, g->model->path));
    bl_gltf_bytes text = {(const uint8_t *)g->file.data, g->file.size};
    bool binary = !strncmp(g->file.data, "glTF", 4);
    if (binary && word_at(g, 4) != 2)
        bl_gltf_rethrow(g, bl_fail(BL_UNSUPPORTED, "GLB %u is not supported, only 2", word_at(g, 4)));
    if (binary) text = chunk_at(g, GLB_HEADER, "JSON");
    parse_json(g, text);
    check_extensions(g);
    read_buffers(g, binary ? GLB_HEADER + CHUNK_HEADER + text.size : 0);
    read_pictures(g);
}
