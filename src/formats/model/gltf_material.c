/* A glTF file's materials. */
#include "formats/model/gltf.h"

#include <math.h>
#include <string.h>

enum { NEAREST = 9728, REPEAT = 10497, CLAMP = 33071, MIRROR = 33648 };

static void read_sampler(bl_model_input *input, const bl_gltf *g, const json_t *sampler) {
    size_t across = bl_gltf_count(g, sampler, "wrapS", REPEAT),
           down = bl_gltf_count(g, sampler, "wrapT", REPEAT);
    if (across != down) bl_gltf_warn(g, "a texture wraps along both axes as it does along %s", "u");
    input->wrap_mode = across == CLAMP ? "clamp" : across == MIRROR ? "mirror" : NULL;
    input->nearest = bl_gltf_count(g, sampler, "magFilter", 0) == NEAREST;
}

/* As v runs down, a positive angle turns from u towards -v. */
static void read_placing(bl_model_input *input, const bl_gltf *g, const json_t *json) {
    double offset[2] = {0}, scale[2] = {1, 1}, angle = bl_gltf_number(g, json, "rotation", 0);
    bl_gltf_numbers(offset, 2, g, json, "offset"), bl_gltf_numbers(scale, 2, g, json, "scale");
    input->placed = json != NULL;
    input->to_uv = (bl_matrix){{{cos(angle) * scale[0], sin(angle) * scale[1], 0, offset[0]},
                                {-sin(angle) * scale[0], cos(angle) * scale[1], 0, offset[1]},
                                {0, 0, 1, 0},
                                {0, 0, 0, 1}}};
}

static void read_texture(bl_model_input *input, const bl_gltf *g, const json_t *of, const char *name,
                         const char *channel) {
    const json_t *use = json_object_get(of, name), *texture = bl_gltf_follow(g, use, "index", "textures");
    if (!texture) return;
    const json_t *placing = bl_gltf_extension(use, "KHR_texture_transform");
    size_t source =
        bl_gltf_index(g, json_object_get(texture, "source"), json_object_get(g->root, "images"), "images");
    size_t set = bl_gltf_count(g, placing, "texCoord", bl_gltf_count(g, use, "texCoord", 0));
    if (source == SIZE_MAX || set) {
        bl_gltf_warn(g, "its %s is left out, as it %s", name,
                     set ? "uses a second set of coordinates" : "has no PNG or JPEG");
        return;
    }
    input->picture = (uint32_t)source + 1, input->channel = channel;
    read_sampler(input, g, bl_gltf_follow(g, texture, "sampler", "samplers"));
    read_placing(input, g, placing);
}

static double unit(double x) { return fmin(fmax(x, 0), 1); }

static bl_model_input number_input(const bl_gltf *g, const json_t *of, const char *factor, double fallback,
                                   const char *texture, const char *channel) {
    bl_model_input input = {.value = {unit(bl_gltf_number(g, of, factor, fallback))}};
    read_texture(&input, g, of, texture, channel);
    return input;
}

static void read_colour(bl_model_material *m, const bl_gltf *g, const json_t *json, const json_t *of,
                        const char *factor, const char *texture) {
    double rgba[4] = {1, 1, 1, 1};
    bl_gltf_numbers(rgba, 4, g, of, factor);
    for (int k = 0; k < 3; k++) m->colour.value[k] = unit(rgba[k]);
    read_texture(&m->colour, g, of, texture, NULL);
    const char *mode = bl_gltf_text(g, json, "alphaMode", "OPAQUE");
    m->cutoff = strcmp(mode, "MASK") ? 0 : fmax(bl_gltf_number(g, json, "alphaCutoff", 0.5), 0);
    if (strcmp(mode, "BLEND") != 0 && m->cutoff == 0) return;
    m->opacity = m->colour;
    m->opacity.value[0] = unit(rgba[3]), m->opacity.channel = "a";
}

static void read_surface(bl_model_material *m, const bl_gltf *g, const json_t *json) {
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness"),
                 *old = bl_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (old && !pbr) {
        read_colour(m, g, json, old, "diffuseFactor", "diffuseTexture");
        m->roughness.value[0] = 1 - unit(bl_gltf_number(g, old, "glossinessFactor", 1));
        bl_gltf_warn(g, "its %s is left out", "specular colour, with any texture of gloss,");
        return;
    }
    read_colour(m, g, json, pbr, "baseColorFactor", "baseColorTexture");
    m->metallic = number_input(g, pbr, "metallicFactor", 1, "metallicRoughnessTexture", "b");
    m->roughness = number_input(g, pbr, "roughnessFactor", 1, "metallicRoughnessTexture", "g");
}

static void read_emission(bl_model_material *m, const bl_gltf *g, const json_t *json) {
    double strength =
        bl_gltf_number(g, bl_gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    bl_gltf_numbers(m->emission.value, 3, g, json, "emissiveFactor");
    for (int k = 0; k < 3; k++) m->emission.value[k] = fmax(m->emission.value[k] * strength, 0);
    read_texture(&m->emission, g, json, "emissiveTexture", NULL);
}

/* A texture of occlusion only stands in for light that a renderer follows. */
static bl_model_material material_of(const bl_gltf *g, const json_t *json, const char *name) {
    bl_model_material m = bl_plain_material(name);
    read_surface(&m, g, json);
    read_emission(&m, g, json);
    read_texture(&m.normal, g, json, "normalTexture", NULL);
    if (bl_gltf_number(g, json_object_get(json, "normalTexture"), "scale", 1) != 1)
        bl_gltf_warn(g, "the %s of its normals is left out", "scale");
    const json_t *coat = bl_gltf_extension(json, "KHR_materials_clearcoat");
    m.clearcoat = number_input(g, coat, "clearcoatFactor", 0, "clearcoatTexture", "r");
    m.clearcoat_roughness = unit(bl_gltf_number(g, coat, "clearcoatRoughnessFactor", 0));
    if (json_object_get(coat, "clearcoatRoughnessTexture") || json_object_get(coat, "clearcoatNormalTexture"))
        bl_gltf_warn(g, "the textures of its %s are left out", "clearcoat's roughness and normals");
    m.transmission = number_input(g, bl_gltf_extension(json, "KHR_materials_transmission"),
                                  "transmissionFactor", 0, "transmissionTexture", "r");
    m.eta = bl_gltf_number(g, bl_gltf_extension(json, "KHR_materials_ior"), "ior", m.eta);
    return m;
}

void bl_gltf_read_materials(bl_gltf *g) {
    bl_model *model = g->model;
    const json_t *list = bl_gltf_list(g, g->root, "materials");
    for (g->list = "materials", g->item = 0; g->item < json_array_size(list); g->item++) {
        const json_t *json = json_array_get(list, g->item);
        BL_APPEND(&model->arena, model->materials,
                  material_of(g, json, bl_gltf_name(g, json, "material", g->item)));
    }
    BL_APPEND(&model->arena, model->materials, material_of(g, NULL, "default"));
}
