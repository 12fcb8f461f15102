#include "formats/ply.h"

#include "base/file.h"
#include "formats/encoding.h"
#include "formats/number.h"

#include <string.h>

enum { MAX_PROPERTIES = 256, MAX_WORDS = 5 };

static const struct {
    const char *name, *synonym;
    size_t size;
} types[] = {
    [BL_PLY_INT8] = {"char", "int8", 1},        [BL_PLY_UINT8] = {"uchar", "uint8", 1},
    [BL_PLY_INT16] = {"short", "int16", 2},     [BL_PLY_UINT16] = {"ushort", "uint16", 2},
    [BL_PLY_INT32] = {"int", "int32", 4},       [BL_PLY_UINT32] = {"uint", "uint32", 4},
    [BL_PLY_FLOAT32] = {"float", "float32", 4}, [BL_PLY_FLOAT64] = {"double", "float64", 8},
};

static size_t bytes_left(const bl_ply *ply) { return (size_t)(ply->file.data + ply->file.size - ply->at); }

void bl_ply_rethrow(const bl_ply *ply) {
    if (!ply->reader.place.line) bl_set_error("byte %td: %s", ply->at - ply->file.data, bl_last_error());
    bl_place_error(ply->reader.place);
    bl_rethrow(BL_INVALID);
}

/* Cuts the next line into words, in place. Those that it lacks are empty. */
static void read_line(bl_ply *ply, const char *words[MAX_WORDS]) {
    char *line = ply->file.data + (ply->at - ply->file.data), *end = strchr(line, ply->line_end),
         *rest = NULL;
    ply->reader.place.line++;
    if (!end) bl_ply_throw(ply, "the header stops before \"end_header\"");
    *end = '\0';
    ply->at = end + 1;
    for (int i = 0; i < MAX_WORDS; i++) {
        const char *word = strtok_r(i ? NULL : line, " \t\r", &rest);
        words[i] = word ? word : "";
    }
}

static bl_ply_type parse_type(const bl_ply *ply, const char *word) {
    bl_nearest nearest = {.typed = word};
    for (bl_ply_type type = BL_PLY_INT8; type <= BL_PLY_FLOAT64; type++) {
        if (!strcmp(word, types[type].name) || !strcmp(word, types[type].synonym)) return type;
        bl_nearest_offer(&nearest, types[type].name);
    }
    bl_ply_throw(ply, "unknown type \"%s\"; did you mean \"%s\"?", word, nearest.best);
}

/* "property" type name | "property" "list" count_type type name */
static void parse_property(bl_ply *ply, const char *words[MAX_WORDS]) {
    if (!ply->elements.count) bl_ply_throw(ply, "a property comes before any element");
    bl_ply_element *element = &ply->elements.items[ply->elements.count - 1];
    if (element->properties.count == MAX_PROPERTIES)
        bl_throw_at(BL_UNSUPPORTED, ply->reader.place, "an element has more than %d properties",
                    MAX_PROPERTIES);
    bool list = !strcmp(words[1], "list");
    bl_ply_property p = {.name = words[list ? 4 : 2], .type = parse_type(ply, words[list ? 3 : 1])};
    if (list) p.count_type = parse_type(ply, words[2]);
    if (!p.name[0]) bl_ply_throw(ply, "a property has no name");
    BL_APPEND(&ply->reader.scratch, element->properties, p);
}

static void parse_element(bl_ply *ply, const char *name, const char *count_word) {
    int64_t count = 0;
    const char *end = bl_scan_integer(&count, count_word);
    if (!end || *end || count < 0 || count > UINT32_MAX)
        bl_ply_throw(ply, "\"%s\" is not a count", count_word);
    BL_APPEND(&ply->reader.scratch, ply->elements, {.name = name, .count = (uint32_t)count});
}

static void parse_format(bl_ply *ply, const char *format) {
    ply->ascii = !strcmp(format, "ascii");
    ply->big_endian = !strcmp(format, "binary_big_endian");
    if (!ply->ascii && !ply->big_endian && strcmp(format, "binary_little_endian") != 0)
        bl_ply_throw(ply, "the format \"%s\" is not ascii, binary_little_endian or binary_big_endian",
                     format);
}

/* In text a value takes a digit and, unless it is the last, a blank. */
static bool could_hold(const bl_ply *ply, double values, double binary_size) {
    return (ply->ascii ? 2 * values - 1 : binary_size) <= (double)bytes_left(ply);
}

static void check_claims(const bl_ply *ply) {
    double values = 0, bytes = 0;
    for (uint32_t i = 0; i < ply->elements.count; i++) {
        const bl_ply_element *element = &ply->elements.items[i];
        for (uint32_t j = 0; j < element->properties.count; j++) {
            const bl_ply_property *p = &element->properties.items[j];
            values += element->count;
            bytes += (double)element->count * (double)types[p->count_type ? p->count_type : p->type].size;
        }
        if (!could_hold(ply, values, bytes))
            bl_ply_throw(ply, "the header promises %u of the element \"%s\", but only %zu bytes follow it",
                         element->count, element->name, bytes_left(ply));
    }
}

void bl_ply_open(bl_ply *ply) {
    bl_must(bl_file_read(&ply->file, ply->reader.place.file));
    bl_must(bl_text_from_utf16(&ply->file, ply->reader.place.file));
    ply->at = ply->file.data + (strncmp(ply->file.data, "\xef\xbb\xbf", 3) ? 0 : 3);
    if (strncmp(ply->at, "ply", 3) != 0) bl_mesh_throw(&ply->reader, "it does not start with \"ply\"");
    const char *end = ply->at + strcspn(ply->at, "\r\n");
    ply->line_end = *end == '\r' && end[strspn(end, "\r")] != '\n' ? '\r' : '\n';
    const char *words[MAX_WORDS];
    bool has_format = false;
    read_line(ply, words);
    for (read_line(ply, words); strcmp(words[0], "end_header") != 0; read_line(ply, words)) {
        if (!strcmp(words[0], "property")) parse_property(ply, words);
        else if (!strcmp(words[0], "element")) parse_element(ply, words[1], words[2]);
        else if (!strcmp(words[0], "format")) parse_format(ply, words[1]), has_format = true;
        else if (words[0][0] && strcmp(words[0], "comment") != 0 && strcmp(words[0], "obj_info") != 0)
            bl_ply_throw(ply, "\"%.60s\" has no meaning in a header", words[0]);
    }
    if (!has_format) bl_ply_throw(ply, "the header names no format");
    check_claims(ply);
    ply->reader.place.line = ply->ascii ? ply->reader.place.line + 1 : 0;
}

static bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

static void skip_blanks(bl_ply *ply) {
    for (; is_blank(*ply->at); ply->at++) ply->reader.place.line += ply->ascii && *ply->at == ply->line_end;
}

static double next_word(bl_ply *ply) {
    skip_blanks(ply);
    if (!bytes_left(ply)) bl_ply_throw(ply, "the file ends too soon");
    double value = 0;
    const char *end = bl_scan_double(&value, ply->at);
    if (!end || (*end && !is_blank(*end)))
        bl_ply_throw(ply, "\"%.*s\" is not a number", bl_word_length(ply->at), ply->at);
    ply->at = end;
    return value;
}

double bl_ply_next(bl_ply *ply, bl_ply_type type) {
    if (ply->ascii) return next_word(ply);
    size_t size = types[type].size;
    if (bytes_left(ply) < size) bl_ply_throw(ply, "the file ends too soon");
    union {
        uint64_t bits;
        float single;
        double number;
    } value = {0};
    /* A load of fixed size is far quicker, and the surplus bytes are never looked at. */
    if (bytes_left(ply) >= sizeof value) memcpy(&value, ply->at, sizeof value);
    else memcpy(&value, ply->at, size);
    ply->at += size;
    if (ply->big_endian) value.bits = __builtin_bswap64(value.bits << (64 - 8 * size));
    switch (type) {
    case BL_PLY_INT8: return (int8_t)value.bits;
    case BL_PLY_UINT8: return (uint8_t)value.bits;
    case BL_PLY_INT16: return (int16_t)value.bits;
    case BL_PLY_UINT16: return (uint16_t)value.bits;
    case BL_PLY_INT32: return (int32_t)value.bits;
    case BL_PLY_UINT32: return (uint32_t)value.bits;
    case BL_PLY_FLOAT32: return value.single;
    default: return value.number;
    }
}

uint32_t bl_ply_next_count(bl_ply *ply, const bl_ply_property *list) {
    double count = bl_ply_next(ply, list->count_type);
    if (!(count >= 0 && count <= BL_MAX_MESH_SIZE) || count != (uint32_t)count)
        bl_ply_throw(ply, "%s is not the length of a list", bl_print_double(count).text);
    if (!could_hold(ply, count, count * (double)types[list->type].size))
        bl_ply_throw(ply, "the file ends too soon for a list of %.0f", count);
    return (uint32_t)count;
}

void bl_ply_expect_end(bl_ply *ply) {
    skip_blanks(ply);
    if (bytes_left(ply)) bl_ply_throw(ply, "%zu bytes follow all that the header promises", bytes_left(ply));
}
