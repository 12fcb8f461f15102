/* Wavefront's materials, with the extension for physically based ones (Pr, Pm, Pc, norm). */
#include "formats/model/model.h"

#include "formats/encoding.h"
#include "formats/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define WARN(m, format, ...) \
    bl_log(BL_LOG_WARNING, "%s:%u: " format, (m)->place.file, (m)->place.line, __VA_ARGS__)

typedef struct mtl {
    bl_model *model;
    bl_text file;
    bl_place place;
    char *at;
    /* The material being read, with what decides its kind once it is complete. */
    bl_model_material material;
    bl_model_input specular, exponent, transparency, illumination;
    bool has_roughness, has_opacity;
} mtl;

static void skip_blanks(mtl *m) { m->at += strspn(m->at, " \t"); }

static bool take(mtl *m, const char *word) {
    size_t length = strlen(word);
    if (strncasecmp(m->at, word, length) != 0 || (uint8_t)m->at[length] > ' ') return false;
    m->at += length;
    skip_blanks(m);
    return true;
}

/* Up to three. Returns how many. */
static int read_numbers(double out[3], mtl *m) {
    int count = 0;
    for (double value; count < 3; skip_blanks(m)) {
        const char *end = bl_scan_double(&value, m->at);
        if (!end || (uint8_t)*end > ' ' || !isfinite((float)value)) break;
        out[count++] = value;
        m->at += end - m->at;
    }
    return count;
}

static void read_value(mtl *m, bl_model_input *input, double most) {
    double v[3];
    const char *words = m->at;
    int count = read_numbers(v, m);
    if (count != 3 && (count != 1 || (*m->at && *m->at != '#')))
        bl_throw_at(BL_INVALID, m->place, "one or three numbers should follow, not \"%.60s\"", words);
    bool cut = false;
    for (int k = 0; k < 3; k++) {
        double given = v[count == 3 ? k : 0];
        input->value[k] = fmin(fmax(given, 0), most);
        cut |= input->value[k] != given;
    }
    if (cut) WARN(m, "\"%.60s\" is cut to the range from 0 to %g", words, most);
}

/* The file's v runs upwards, and ours down. */
static void place_map(bl_model_input *input, const double offset[3], const double scale[3]) {
    input->placed = offset[0] != 0 || offset[1] != 0 || scale[0] != 1 || scale[1] != 1;
    input->to_uv = bl_matrix_scale((double[]){scale[0], scale[1], 1});
    input->to_uv.m[0][3] = offset[0];
    input->to_uv.m[1][3] = 1 - scale[1] - offset[1];
}

static void skip_option(mtl *m) {
    int length = (int)strcspn(m->at, " \t");
    WARN(m, "the option %.*s is left out", length, m->at);
    m->at += length;
    skip_blanks(m);
    if (read_numbers((double[3]){0}, m)) return;
    m->at += strcspn(m->at, " \t");
    skip_blanks(m);
}

/* Returns the -bm. The name is the rest of the line, and may hold spaces. */
static double read_map(mtl *m, bl_model_input *input) {
    double offset[3] = {0}, scale[3] = {1, 1, 1}, height[3] = {1};
    while (*m->at == '-' && strpbrk(m->at, " \t")) {
        if (take(m, "-o")) read_numbers(offset, m);
        else if (take(m, "-s")) read_numbers(scale, m);
        else if (take(m, "-bm")) read_numbers(height, m);
        else if (take(m, "-clamp on")) input->wrap_mode = "clamp";
        else if (!take(m, "-clamp off")) skip_option(m);
    }
    place_map(input, offset, scale);
    size_t length = strlen(m->at);
    if (length > 2 && *m->at == '"' && m->at[length - 1] == '"') m->at[length - 1] = '\0', m->at++;
    if (!*m->at || !strcmp(m->at, ".")) { /* what exporters write for a picture that was never saved */
        WARN(m, "%s", "a map that names no picture is left out");
        return height[0];
    }
    bl_model_picture picture = {.name = bl_arena_format(&m->model->arena, "%s", m->at), .place = m->place};
    BL_APPEND(&m->model->arena, m->model->pictures, picture);
    input->picture = m->model->pictures.count;
    return height[0];
}

/* Exporters write normal maps and heights under the same words, and heights have no unit. */
static void read_bump(mtl *m) {
    bl_model_input map = {0};
    map.value[0] = read_map(m, &map) / 100;
    const char *name = m->at;
    bool normals = strcasestr(name, "norm") || strcasestr(name, "nrm") || strcasestr(name, "_n.") ||
                   strcasestr(name, "ddn");
    *(normals ? &m->material.normal : &m->material.bump) = map;
    if (map.picture)
        WARN(m, "by its name, %s is taken to hold %s", name,
             normals ? "normals" : "heights of up to 0.01 times its -bm");
}

static bool read_input(mtl *m, const char *word, const char *map, bl_model_input *input, double most) {
    if (take(m, word)) read_value(m, input, most);
    else if (map && take(m, map)) read_map(m, input);
    else return false;
    return true;
}

/* A picture takes the place of its number, for which exporters write anything. */
static void settle(bl_model_input *input) {
    for (int k = 0; input->picture && k < 3; k++) input->value[k] = 1;
}

static void finish_material(mtl *m) {
    bl_model_material *it = &m->material;
    if (!it->name) return;
    bl_model_input *inputs[] = {&it->colour,   &it->metallic, &it->roughness,
                                &it->emission, &it->opacity,  &it->normal};
    for (size_t i = 0; i < BL_COUNT(inputs); i++) settle(inputs[i]);
    if (!m->has_opacity) it->opacity.value[0] = 1 - m->transparency.value[0];
    if (!m->has_opacity && it->opacity.value[0] == 0)
        bl_log(BL_LOG_WARNING,
               "%s: \"%s\" has a Tr of 1, so it is invisible; if that means opaque, add \"d 1\"",
               m->place.file, it->name);
    if (it->opacity.picture) it->opacity.channel = "opacity";
    /* Walter et al. 2007 match a Phong lobe by α² = 2 / (exponent + 2). */
    if (!m->has_roughness) it->roughness.value[0] = pow(2 / (m->exponent.value[0] + 2), 0.25);
    int model = (int)m->illumination.value[0];
    const double *ks = m->specular.value;
    bool mirror = model == 5, glass = model == 6 || model == 7;
    if (mirror) it->metallic.value[0] = 1, it->colour = m->specular;
    if (glass) it->transmission.value[0] = 1, it->opacity = it->colour = (bl_model_input){.value = {1, 1, 1}};
    it->matte = !glass && !m->has_roughness && it->metallic.value[0] == 0 &&
                (model < 2 || ks[0] + ks[1] + ks[2] == 0);
    BL_APPEND(&m->model->arena, m->model->materials, *it);
}

static void begin_material(mtl *m) {
    finish_material(m);
    *m = (mtl){m->model,
               m->file,
               m->place,
               m->at,
               .illumination.value = {2},
               .material = bl_plain_material(bl_arena_format(&m->model->arena, "%s", m->at))};
    m->material.colour = (bl_model_input){.value = {0.8, 0.8, 0.8}};
}

/* The ambient colour, and what else only stands in for light that a renderer follows, needs no mention. */
static void read_statement(mtl *m) {
    bl_model_material *it = &m->material;
    bl_model_input number = {0};
    if (read_input(m, "Kd", "map_Kd", &it->colour, 1) || read_input(m, "Ks", NULL, &m->specular, 1) ||
        read_input(m, "Ke", "map_Ke", &it->emission, INFINITY) ||
        read_input(m, "Pm", "map_Pm", &it->metallic, 1) || read_input(m, "Pc", NULL, &it->clearcoat, 1) ||
        read_input(m, "Ns", NULL, &m->exponent, INFINITY) || read_input(m, "Tr", NULL, &m->transparency, 1) ||
        read_input(m, "illum", NULL, &m->illumination, 10))
        return;
    if (read_input(m, "Pr", "map_Pr", &it->roughness, 1)) m->has_roughness = true;
    else if (read_input(m, "d", "map_d", &it->opacity, 1)) m->has_opacity = true;
    else if (read_input(m, "Pcr", NULL, &number, 1)) it->clearcoat_roughness = number.value[0];
    else if (read_input(m, "Ni", NULL, &number, 10))
        it->eta = number.value[0] > 1 ? number.value[0] : it->eta;
    else if (take(m, "norm") || take(m, "map_Kn")) read_map(m, &it->normal);
    else if (take(m, "bump") || take(m, "map_bump")) read_bump(m);
    else if (!take(m, "Ka") && !take(m, "map_Ka") && !take(m, "Tf") && !take(m, "sharpness"))
        WARN(m, "\"%.*s\" is left out", (int)BL_MIN(strcspn(m->at, " \t"), 40), m->at);
}

/* Ends the line at `at` where its words do, and returns the next. */
static char *cut_line(char *at) {
    char *end = at + strcspn(at, "\n"), *next = end + (*end == '\n');
    for (char *c = at; c < end; c++)
        if (*c == '#' && (c == at || (uint8_t)c[-1] <= ' ') && (c == at || (uint8_t)c[1] <= ' ')) end = c;
    while (end > at && (uint8_t)end[-1] <= ' ') end--;
    *end = '\0';
    return next;
}

static void read_lines(void *argument) {
    mtl *m = argument;
    bl_must(bl_text_read_lines(&m->file, m->place.file));
    char *next = m->file.data;
    for (m->place.line = 1; *next; m->place.line++) {
        m->at = next + strspn(next, " \t");
        next = cut_line(m->at);
        if (take(m, "newmtl")) begin_material(m);
        else if (*m->at && !m->material.name)
            bl_throw_at(BL_INVALID, m->place, "\"%.40s\" comes before any \"newmtl\"", m->at);
        else if (*m->at) read_statement(m);
    }
    finish_material(m);
}

void bl_model_read_mtl(bl_model *model, const char *path) {
    mtl m = {model, .place.file = path};
    bl_status status = bl_protect(read_lines, &m);
    bl_text_clear(&m.file);
    bl_must(status);
}
