/* The values of properties: numbers, vectors, colours, spectra and transforms. */
#include "formats/xml_reader.h"

#include "formats/encoding.h"
#include "formats/number.h"
#include "formats/resolve.h"
#include "formats/srgb.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"
#define SEPARATORS BLANKS ","

static const char *skip(const char *text, const char *these) { return text + strspn(text, these); }

static _Noreturn void not_a_number(const char *word, bl_place place) {
    int length = (int)BL_MIN(strcspn(word, SEPARATORS), 80);
    bl_throw_at(BL_INVALID, place, "\"%.*s\" is not a finite number", length, word);
}

/* Reads a number that ends with the text or at one of `ends`, and moves past all such characters. */
static double next_number(const char **text, const char *ends, bl_place place) {
    double value = 0;
    const char *end = bl_scan_double(&value, *text);
    if (!end || !strchr(ends, *end) || !isfinite(value)) not_a_number(*text, place);
    *text = skip(end, ends);
    return value;
}

/* Reads an attribute that holds `fewer` or `more` numbers, and says how many. */
static size_t read_numbers(double *out, const bl_xml_element *e, const char *name, size_t fewer,
                           size_t more) {
    const char *whole = bl_xml_need(e, name), *text = skip(whole, SEPARATORS);
    size_t count = 0;
    for (; *text; count++) {
        double value = next_number(&text, SEPARATORS, e->place);
        if (count < more) out[count] = value;
    }
    if (count == fewer || count == more) return count;
    if (fewer == more)
        bl_throw_at(BL_INVALID, e->place, "%s=\"%.200s\" has %zu numbers, not %zu", name, whole, count, more);
    bl_throw_at(BL_INVALID, e->place, "%s=\"%.200s\" has %zu numbers, not %zu or %zu", name, whole, count,
                fewer, more);
}

static void read_triple(double out[3], const bl_xml_element *e) {
    if (read_numbers(out, e, "value", 1, 3) == 1) out[1] = out[2] = out[0];
}

/* From `value`, or from x, y and z. Those left out are `missing`, or if that is NaN an error. */
static void read_xyz(double out[3], const bl_xml_element *e, double missing) {
    static const char *const axes[] = {"x", "y", "z"};
    bool whole = bl_xml_get(e, "value");
    if (whole) read_triple(out, e);
    for (int i = 0; i < 3; i++) {
        bool given = bl_xml_get(e, axes[i]);
        if (whole && given)
            bl_throw_at(BL_INVALID, e->place, "<%s> has both \"value\" and \"%s\"", e->name, axes[i]);
        if (whole) continue;
        if (given || isnan(missing)) read_numbers(&out[i], e, axes[i], 1, 1);
        else out[i] = missing;
    }
}

static bl_matrix read_translate(const bl_xml_element *e) {
    double offset[3];
    BL_XML_ALLOW(e, "value", "x", "y", "z");
    read_xyz(offset, e, 0);
    return bl_matrix_translate(offset);
}

static bl_matrix read_scale(const bl_xml_element *e) {
    double factor[3];
    BL_XML_ALLOW(e, "value", "x", "y", "z");
    read_xyz(factor, e, 1);
    return bl_matrix_scale(factor);
}

static bl_matrix read_turn(const bl_xml_element *e, bool normalise) {
    double axis[3], angle = 0;
    BL_XML_ALLOW(e, "angle", "value", "x", "y", "z");
    read_xyz(axis, e, 0);
    read_numbers(&angle, e, "angle", 1, 1);
    double length = hypot(axis[0], hypot(axis[1], axis[2]));
    for (int i = 0; normalise && length > 0 && i < 3; i++) axis[i] /= length;
    bl_matrix matrix;
    if (!bl_matrix_rotate(&matrix, axis, angle))
        bl_throw_at(BL_INVALID, e->place, "the axis of <rotate> is zero");
    if (!normalise && fabs(length - 1) > 1e-2)
        bl_log(BL_LOG_WARNING, "%s:%u: the axis of <rotate> is not of length 1, so it also distorts",
               e->place.file, e->place.line);
    return matrix;
}

static bl_matrix read_rotate(const bl_xml_element *e) { return read_turn(e, false); }

static bl_matrix read_matrix(const bl_xml_element *e) {
    double values[16] = {0};
    BL_XML_ALLOW(e, "value");
    size_t side = read_numbers(values, e, "value", 9, 16) == 9 ? 3 : 4;
    bl_matrix matrix = bl_matrix_identity();
    for (size_t row = 0; row < side; row++) memcpy(matrix.m[row], values + row * side, side * sizeof(double));
    return matrix;
}

static bl_matrix read_look_at(const bl_xml_element *e) {
    double origin[3], target[3], up[3] = {0};
    BL_XML_ALLOW(e, "origin", "target", "up");
    read_numbers(origin, e, "origin", 3, 3);
    read_numbers(target, e, "target", 3, 3);
    if (bl_xml_get(e, "up")) read_numbers(up, e, "up", 0, 3);
    bl_matrix matrix;
    if (!bl_matrix_look_at(&matrix, origin, target, up))
        bl_throw_at(BL_INVALID, e->place, "<lookat> has its target at its origin, or \"up\" along its view");
    return matrix;
}

static const struct {
    const char *name;
    bl_matrix (*read)(const bl_xml_element *);
} steps[] = {{"translate", read_translate},
             {"scale", read_scale},
             {"rotate", read_rotate},
             {"matrix", read_matrix},
             {"lookat", read_look_at}};

bool bl_xml_is_transform_step(const char *name) {
    for (size_t i = 0; i < BL_COUNT(steps); i++)
        if (!strcmp(name, steps[i].name)) return true;
    return false;
}

static bl_matrix read_step(bl_xml_reader *r, bl_xml_element *e) {
    bl_xml_substitute(r, e);
    bl_xml_expect_leaf(e);
    if (r->old && !strcmp(e->name, "rotate")) return read_turn(e, true);
    bl_nearest nearest = {.typed = r->old && !strcmp(e->name, "lookAt") ? "lookat" : e->name};
    for (size_t i = 0; i < BL_COUNT(steps); i++)
        if (!strcmp(nearest.typed, steps[i].name)) return steps[i].read(e);
    for (size_t i = 0; i < BL_COUNT(steps); i++) bl_nearest_offer(&nearest, steps[i].name);
    bl_xml_unknown(e->place, "step of a transform", &nearest);
}

static bl_matrix read_transform(bl_xml_reader *r, const bl_xml_element *e) {
    bl_matrix total = bl_matrix_identity();
    for (bl_xml_element *child = e->child; child; child = child->next) {
        bl_matrix step = read_step(r, child);
        total = bl_matrix_multiply(&step, &total);
    }
    for (int i = 0; i < 16; i++)
        if (!isfinite(total.m[i / 4][i % 4])) bl_throw_at(BL_INVALID, e->place, "the transform overflows");
    return total;
}

typedef struct samples {
    BL_LIST(double) wavelengths, values;
} samples;

/* Reads a wavelength, then one of `between`, a value, and one of `after`. */
static void next_sample(bl_xml_reader *r, samples *s, const char **text, const char *between,
                        const char *after, bl_place place) {
    double wavelength = next_number(text, between, place);
    if (s->values.count && wavelength <= s->wavelengths.items[s->values.count - 1])
        bl_throw_at(BL_INVALID, place, "the wavelength %s is not above the one before",
                    bl_print_double(wavelength).text);
    BL_APPEND(&r->scratch, s->wavelengths, wavelength);
    BL_APPEND(&r->scratch, s->values, next_number(text, after, place));
}

/* Each line of a .spd file is a wavelength and a value, or a comment. */
static void read_spectrum_file(bl_xml_reader *r, samples *s, const char *name, bl_place named_at) {
    bl_place place = {bl_resolve(&r->scratch, r->document, NULL, name, named_at), 0};
    bl_must(bl_text_read_lines(&r->text, place.file));
    for (char *rest = r->text.data, *line; (line = strsep(&rest, "\n"));) {
        place.line++;
        const char *text = skip(strsep(&line, "#"), BLANKS);
        if (*text) next_sample(r, s, &text, SEPARATORS, BLANKS, place);
        if (*text) bl_throw_at(BL_INVALID, place, "\"%.80s\" follows the wavelength and its value", text);
    }
}

static void read_spectrum(bl_property *out, bl_xml_reader *r, const bl_xml_element *e) {
    const char *text = bl_xml_get(e, "value"), *file = bl_xml_get(e, "filename");
    if (!text == !file)
        bl_throw_at(BL_INVALID, e->place, "<spectrum> needs either \"value\" or \"filename\"");
    if (text && !strchr(text, ':')) {
        double *values = BL_NEW(&r->scratch, double, 3);
        /* Before version 2, three values were red, green and blue. */
        if (read_numbers(values, e, "value", 1, r->old ? 3 : 1) == 3) {
            out->kind = BL_PROPERTY_RGB;
            read_triple(out->vector, e);
        } else out->spectrum = (bl_spectrum_samples){.count = 1, .values = values};
        return;
    }
    samples s = {0};
    if (file) read_spectrum_file(r, &s, file, e->place);
    else
        for (text = skip(text, SEPARATORS); *text;) next_sample(r, &s, &text, ":", SEPARATORS, e->place);
    if (s.values.count < 2) bl_throw_at(BL_INVALID, e->place, "a spectrum needs at least two wavelengths");
    out->spectrum = (bl_spectrum_samples){s.values.count, s.wavelengths.items, s.values.items};
}

/* Before version 2 a colour could be "#rrggbb", and <srgb> held an encoded one. */
static void read_old_colour(double out[3], const bl_xml_element *e) {
    const char *text = skip(bl_xml_need(e, "value"), BLANKS);
    if (*text == '#' && strspn(text + 1, "0123456789abcdefABCDEF") == 6 && !*skip(text + 7, BLANKS))
        for (int i = 0; i < 3; i++)
            out[i] = (double)(strtoul(text + 1, NULL, 16) >> (16 - 8 * i) & 255) / 255;
    else read_triple(out, e);
    for (int i = 0; !strcmp(e->name, "srgb") && i < 3; i++) out[i] = bl_srgb_to_linear(out[i]);
}

static void read_scalar(bl_property *out, const bl_xml_element *e) {
    const char *whole = bl_xml_need(e, "value"), *text = skip(whole, BLANKS), *end = NULL, *wanted = NULL;
    if (out->kind == BL_PROPERTY_INTEGER) {
        end = bl_scan_integer(&out->integer, text);
        wanted = "an integer";
    } else if (out->kind == BL_PROPERTY_FLOAT) {
        end = bl_scan_double(&out->number, text);
        if (isnan(out->number)) end = NULL;
        wanted = "a number";
    } else {
        out->boolean = !strncasecmp(text, "true", 4);
        end = out->boolean ? text + 4 : strncasecmp(text, "false", 5) ? NULL : text + 5;
        wanted = "\"true\" or \"false\"";
    }
    if (!end || *skip(end, BLANKS))
        bl_throw_at(BL_INVALID, e->place, "%s is \"%.200s\", which is not %s", out->name, whole, wanted);
}

void bl_xml_read_value(bl_property *out, bl_xml_reader *r, bl_xml_element *e) {
    static const char *const attributes[BL_PROPERTY_NODE][6] = {
        [BL_PROPERTY_VECTOR] = {"name", "value", "x", "y", "z"},
        [BL_PROPERTY_SPECTRUM] = {"name", "value", "filename"},
        [BL_PROPERTY_TRANSFORM] = {"name"},
    };
    if (attributes[out->kind][0]) bl_xml_allow(e, attributes[out->kind]);
    else BL_XML_ALLOW(e, "name", "value");
    if (out->kind != BL_PROPERTY_TRANSFORM) bl_xml_expect_leaf(e);
    out->name = bl_xml_need(e, "name");
    switch (out->kind) {
    case BL_PROPERTY_STRING: out->string = bl_xml_need(e, "value"); break;
    case BL_PROPERTY_VECTOR: read_xyz(out->vector, e, NAN); break;
    case BL_PROPERTY_RGB: (r->old ? read_old_colour : read_triple)(out->vector, e); break;
    case BL_PROPERTY_SPECTRUM: read_spectrum(out, r, e); break;
    case BL_PROPERTY_TRANSFORM: out->transform = read_transform(r, e); break;
    default: read_scalar(out, e);
    }
}
