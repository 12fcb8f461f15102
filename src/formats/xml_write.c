/* A description as one XML file. */
#include "formats/xml.h"

#include "base/file.h"
#include "formats/number.h"
#include "formats/resolve.h"

#include <inttypes.h>
#include <string.h>

typedef struct usage {
    const bl_property *home; /* where the node is written out; its other parents refer to it */
    bool shared;
} usage;

typedef struct writer {
    const bl_document *document;
    const char *path;
    bl_arena scratch;
    bl_text text;
    usage *usages;
    const char *id_prefix; /* for shared nodes that have no id */
} writer;

static void find_homes(writer *w, const bl_node *node) {
    for (uint32_t i = 0; i < node->properties.count; i++) {
        const bl_property *p = &node->properties.items[i];
        if (p->kind != BL_PROPERTY_NODE) continue;
        usage *u = &w->usages[p->node->index];
        u->shared = u->home;
        if (!u->home || (u->home->reference && !p->reference)) u->home = p;
        if (!u->shared) find_homes(w, p->node);
    }
}

/* Lengthening the prefix cannot make an id that was passed over match it. */
static void choose_id_prefix(writer *w) {
    w->id_prefix = "shared_";
    for (uint32_t i = 0; i < w->document->nodes.count; i++) {
        const char *id = w->document->nodes.items[i]->id;
        while (id && !strncmp(id, w->id_prefix, strlen(w->id_prefix)))
            w->id_prefix = bl_arena_format(&w->scratch, "%s_", w->id_prefix);
    }
}

static const char *id_of(writer *w, const bl_node *node) {
    if (node->id || !w->usages[node->index].shared) return node->id;
    return bl_arena_format(&w->scratch, "%s%u", w->id_prefix, node->index);
}

/* Writes nothing for NULL. */
static void write_attribute(writer *w, const char *name, const char *value) {
    static const char *const escapes[128] = {
        ['&'] = "&amp;", ['<'] = "&lt;",  ['>'] = "&gt;",   ['"'] = "&quot;",
        ['$'] = "\\$",   ['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;"};
    if (!value) return;
    bl_text_printf(&w->text, " %s=\"", name);
    for (const uint8_t *c = (const uint8_t *)value; *c; c++) {
        if (*c < BL_COUNT(escapes) && escapes[*c]) bl_text_printf(&w->text, "%s", escapes[*c]);
        else bl_text_append(&w->text, c, 1);
    }
    bl_text_append(&w->text, "\"", 1);
}

/* Each value comes after its wavelength, if there are wavelengths. */
static void write_numbers(writer *w, const double *values, const double *wavelengths, size_t count) {
    bl_text_printf(&w->text, " value=\"");
    for (size_t i = 0; i < count; i++) {
        if (i) bl_text_printf(&w->text, ", ");
        if (wavelengths) bl_text_printf(&w->text, "%s:", bl_print_double(wavelengths[i]).text);
        bl_text_printf(&w->text, "%s", bl_print_double(values[i]).text);
    }
    bl_text_printf(&w->text, "\"");
}

static const char *string_of(writer *w, const bl_property *p) {
    if (strcmp(p->name, "filename") != 0 || !p->place.file) return p->string;
    return bl_resolve(&w->scratch, w->document, NULL, p->string, p->place);
}

static void write_value(writer *w, const bl_property *p, int indent) {
    bl_text_printf(&w->text, "%*s<%s", indent, "", bl_property_kind_name(p->kind));
    write_attribute(w, "name", p->name);
    switch (p->kind) {
    case BL_PROPERTY_BOOLEAN: write_attribute(w, "value", p->boolean ? "true" : "false"); break;
    case BL_PROPERTY_INTEGER: bl_text_printf(&w->text, " value=\"%" PRId64 "\"", p->integer); break;
    case BL_PROPERTY_FLOAT: write_numbers(w, &p->number, NULL, 1); break;
    case BL_PROPERTY_STRING: write_attribute(w, "value", string_of(w, p)); break;
    case BL_PROPERTY_SPECTRUM:
        write_numbers(w, p->spectrum.values, p->spectrum.wavelengths, p->spectrum.count);
        break;
    case BL_PROPERTY_TRANSFORM:
        bl_text_printf(&w->text, ">\n%*s<matrix", indent + 4, "");
        write_numbers(w, (const double *)&p->transform, NULL, 16);
        bl_text_printf(&w->text, "/>\n%*s</transform>\n", indent, "");
        return;
    default: write_numbers(w, p->vector, NULL, 3);
    }
    bl_text_printf(&w->text, "/>\n");
}

/* `parent` is the property that holds the node, or NULL for the root. */
static void write_node(writer *w, const bl_node *node, const bl_property *parent, int indent) {
    bool home = parent == w->usages[node->index].home;
    bl_text_printf(&w->text, "%*s<%s", indent, "", home ? bl_tag_name(node->tag) : "ref");
    if (!parent) write_attribute(w, "version", "3.0.0");
    if (home && (parent || node->tag != BL_TAG_SCENE)) write_attribute(w, "type", node->type);
    if (parent && !parent->unnamed) write_attribute(w, "name", parent->name);
    write_attribute(w, "id", id_of(w, node));
    if (!home || !node->properties.count) {
        bl_text_printf(&w->text, "/>\n");
        return;
    }
    bl_text_printf(&w->text, ">\n");
    for (uint32_t i = 0; i < node->properties.count; i++) {
        const bl_property *p = &node->properties.items[i];
        if (p->kind == BL_PROPERTY_NODE) write_node(w, p->node, p, indent + 4);
        else write_value(w, p, indent + 4);
    }
    bl_text_printf(&w->text, "%*s</%s>\n", indent, "", bl_tag_name(node->tag));
}

/* One check for all that would not load: NaN, control characters, names that are not UTF-8, a repeated id. */
static bl_status check_it_loads(const writer *w) {
    bl_document *again = NULL;
    bl_status status = bl_xml_parse(&again, w->text.data, w->text.size, w->path, NULL);
    bl_document_free(again);
    return status == BL_OK ? BL_OK : bl_fail(status, "cannot write %s", bl_last_error());
}

static void write_document(void *argument) {
    writer *w = argument;
    bl_must(bl_document_check(w->document));
    w->usages = BL_NEW(&w->scratch, usage, w->document->nodes.count);
    find_homes(w, w->document->root);
    choose_id_prefix(w);
    write_node(w, w->document->root, NULL, 0);
    bl_must(w->text.status);
    bl_must(check_it_loads(w));
    bl_must(bl_file_write(w->path, w->text.data, w->text.size));
}

bl_status bl_xml_write(const bl_document *document, const char *path) {
    writer w = {.document = document, .path = path};
    bl_status status = bl_protect(write_document, &w);
    bl_arena_clear(&w.scratch);
    bl_text_clear(&w.text);
    return status;
}
