/* Walks the elements of a scene and of the files it includes, and builds its description. */
#include "formats/xml_reader.h"

#include "base/file.h"
#include "formats/number.h"
#include "formats/resolve.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A few files that each include the next many times would never end. */
enum { MAX_INCLUDES = 1 << 16 };

static void read_element(bl_xml_reader *r, bl_node *parent, bl_xml_element *e);

static void load(bl_xml_reader *r, const char *path, bl_place place) {
    r->text.size = 0;
    bl_status status = bl_file_read(&r->text, path);
    if (status != BL_OK) bl_place_error(place);
    bl_must(status);
}

/* BL_TAG_COUNT if the element is no object. */
static bl_tag tag_of(const bl_xml_element *e) {
    if (!strcmp(e->name, "spectrum") && bl_xml_get(e, "type")) return BL_TAG_TEXTURE;
    bl_tag tag = 0;
    while (tag < BL_TAG_COUNT && strcmp(e->name, bl_tag_name(tag)) != 0) tag++;
    return tag;
}

/* BL_PROPERTY_NODE if the element is no plain value. */
static bl_property_kind kind_of(const bl_xml_reader *r, const bl_xml_element *e) {
    if (r->old && !strcmp(e->name, "srgb")) return BL_PROPERTY_RGB;
    if (!strcmp(e->name, "point")) return BL_PROPERTY_VECTOR;
    bl_property_kind kind = 0;
    while (kind < BL_PROPERTY_NODE && strcmp(e->name, bl_property_kind_name(kind)) != 0) kind++;
    return kind;
}

/* NULL for an attribute that is missing or empty. */
static const char *optional(const bl_xml_element *e, const char *attribute) {
    const char *value = bl_xml_get(e, attribute);
    return value && *value ? value : NULL;
}

static const char *required(const bl_xml_element *e, const char *attribute) {
    const char *value = bl_xml_need(e, attribute);
    if (!*value) bl_throw_at(BL_INVALID, e->place, "the \"%s\" of <%s> is empty", attribute, e->name);
    return value;
}

static const bl_property *add(bl_xml_reader *r, bl_node *parent, bl_property property) {
    if (r->old && property.name) property.name = bl_xml_upgrade_name(r, parent, property.name);
    bl_must(bl_node_add(r->document, parent, &property));
    return &parent->properties.items[parent->properties.count - 1];
}

static void add_child(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e, bl_node *child) {
    add(r, parent, (bl_property){optional(e, "name"), e->place, BL_PROPERTY_NODE, .node = child});
}

static void add_id(bl_xml_reader *r, bl_xml_id id) {
    id.order = r->ids.count;
    BL_APPEND(&r->scratch, r->ids, id);
}

static void read_children(bl_xml_reader *r, bl_node *node, const bl_xml_element *e) {
    for (bl_xml_element *child = e->child; child; child = child->next) read_element(r, node, child);
}

static bl_node *read_object(bl_xml_reader *r, const bl_xml_element *e) {
    if (++r->depth > BL_MAX_NODE_DEPTH)
        bl_throw_at(BL_INVALID, e->place, "objects are nested more than %d deep", BL_MAX_NODE_DEPTH);
    bl_tag tag = tag_of(e);
    const char *type = tag == BL_TAG_SCENE && !bl_xml_get(e, "type") ? "scene" : required(e, "type");
    bl_node *node = NULL;
    bl_must(bl_node_new(&node, r->document, tag, type, optional(e, "id"), e->place));
    if (node->id) add_id(r, (bl_xml_id){.name = node->id, .place = e->place, .node = node});
    read_children(r, node, e);
    if (r->old) bl_xml_upgrade_node(r, node);
    bl_xml_upgrade_any(r, node);
    r->depth--;
    return node;
}

static bool is_old(const bl_xml_element *root) {
    const char *version = bl_xml_need(root, "version");
    int64_t major = 0;
    if (!bl_scan_integer(&major, version) || version[strspn(version, "0123456789.")])
        bl_throw_at(BL_INVALID, root->place, "\"%s\" is not a version, such as \"3.0.0\"", version);
    return major < 2;
}

/* Parses a file, and makes it the current one. */
static bl_xml_element *open_file(bl_xml_reader *r, const char *text, size_t size, const char *name) {
    bl_xml_element *root = bl_xml_elements(&r->scratch, text, size, name);
    if (tag_of(root) == BL_TAG_COUNT)
        bl_throw_at(BL_INVALID, root->place, "the root is <%s>, not <scene> or another object", root->name);
    bl_xml_substitute(r, root);
    BL_XML_ALLOW(root, "version", "type", "id", "name");
    r->old = is_old(root);
    return root;
}

static void push_file(bl_xml_reader *r, const char *path, bl_place place) {
    char buffer[PATH_MAX];
    const char *real = realpath(path, buffer) ? buffer : path;
    for (uint32_t i = 0; i < r->open_count; i++)
        if (!strcmp(r->open_files[i], real)) bl_throw_at(BL_INVALID, place, "%s includes itself", path);
    if (r->open_count == BL_XML_MAX_INCLUDE_DEPTH)
        bl_throw_at(BL_INVALID, place, "includes are nested more than %d deep", BL_XML_MAX_INCLUDE_DEPTH);
    if (r->include_count++ > MAX_INCLUDES)
        bl_throw_at(BL_INVALID, place, "there are more than %d includes", MAX_INCLUDES);
    r->open_files[r->open_count++] = bl_arena_format(&r->scratch, "%s", real);
    load(r, path, place);
}

static const char *resolve_beside(bl_xml_reader *r, const bl_xml_element *e, const char *attribute) {
    const char *folder = bl_folder_of(&r->scratch, e->place.file);
    return bl_resolve(&r->scratch, r->document, folder, bl_xml_need(e, attribute), e->place);
}

static void read_include(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e) {
    BL_XML_ALLOW(e, "filename", "name");
    const char *path = resolve_beside(r, e, "filename");
    bool old = r->old;
    push_file(r, path, e->place);
    bl_xml_element *root = open_file(r, r->text.data, r->text.size, path);
    if (tag_of(root) == BL_TAG_SCENE) read_children(r, parent, root);
    else add_child(r, parent, e, read_object(r, root));
    r->open_count--;
    r->old = old;
}

static void read_path(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e) {
    (void)parent;
    BL_XML_ALLOW(e, "value");
    bl_must(bl_document_add_folder(r->document, resolve_beside(r, e, "value"), true));
}

static void read_default(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e) {
    (void)parent;
    BL_XML_ALLOW(e, "name", "value");
    bl_xml_default(r, required(e, "name"), bl_xml_need(e, "value"), e->place);
}

static void read_alias(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e) {
    (void)parent;
    BL_XML_ALLOW(e, "id", "as");
    bl_xml_id alias = {.name = required(e, "as"), .place = e->place, .source = required(e, "id")};
    add_id(r, alias);
    BL_APPEND(&r->scratch, r->aliases, alias);
}

/* The node is filled in once every id is known. */
static void read_ref(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e) {
    BL_XML_ALLOW(e, "id", "name");
    bl_xml_id use = {.name = required(e, "id"), .place = e->place, .node = parent};
    use.source =
        add(r, parent, (bl_property){optional(e, "name"), e->place, BL_PROPERTY_NODE, .reference = true})
            ->name;
    BL_APPEND(&r->scratch, r->references, use);
}

static const struct {
    const char *name;
    void (*read)(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e);
} directives[] = {{"ref", read_ref},
                  {"default", read_default},
                  {"include", read_include},
                  {"alias", read_alias},
                  {"path", read_path}};

static _Noreturn void refuse_element(const bl_xml_element *e) {
    if (bl_xml_is_transform_step(e->name))
        bl_throw_at(BL_INVALID, e->place, "<%s> belongs inside a <transform>", e->name);
    bl_nearest nearest = {.typed = e->name};
    for (bl_tag tag = 0; tag < BL_TAG_COUNT; tag++) bl_nearest_offer(&nearest, bl_tag_name(tag));
    for (bl_property_kind k = 0; k < BL_PROPERTY_NODE; k++)
        bl_nearest_offer(&nearest, bl_property_kind_name(k));
    for (size_t i = 0; i < BL_COUNT(directives); i++) bl_nearest_offer(&nearest, directives[i].name);
    bl_nearest_offer(&nearest, "point");
    bl_xml_unknown(e->place, "element", &nearest);
}

static void read_directive(bl_xml_reader *r, bl_node *parent, const bl_xml_element *e) {
    size_t i = 0;
    while (i < BL_COUNT(directives) && strcmp(e->name, directives[i].name) != 0) i++;
    if (i == BL_COUNT(directives)) refuse_element(e);
    bl_xml_expect_leaf(e);
    directives[i].read(r, parent, e);
}

static void read_element(bl_xml_reader *r, bl_node *parent, bl_xml_element *e) {
    bl_xml_substitute(r, e);
    if (r->old) bl_xml_upgrade_element(r, e);
    if (tag_of(e) != BL_TAG_COUNT) {
        BL_XML_ALLOW(e, "type", "id", "name");
        add_child(r, parent, e, read_object(r, e));
    } else if (kind_of(r, e) != BL_PROPERTY_NODE) {
        bl_property property = {.place = e->place, .kind = kind_of(r, e)};
        bl_xml_read_value(&property, r, e);
        add(r, parent, property);
    } else read_directive(r, parent, e);
}

typedef struct job {
    bl_xml_reader reader;
    const char *text; /* NULL to read the file `name` */
    size_t size;
    const char *name;
    bl_xml_options options;
} job;

static void read_document(void *argument) {
    job *j = argument;
    bl_xml_reader *r = &j->reader;
    bl_must(bl_document_new(&r->document));
    if (!j->text) {
        push_file(r, j->name, (bl_place){0});
        j->text = r->text.data;
        j->size = r->text.size;
        bl_must(bl_document_add_folder(r->document, bl_folder_of(&r->scratch, j->name), false));
    }
    for (size_t i = 0; i < j->options.search_path_count; i++)
        bl_must(bl_document_add_folder(r->document, j->options.search_paths[i], false));
    for (size_t i = 0; i < j->options.define_count; i++) bl_xml_define(r, j->options.defines[i]);
    r->document->root = read_object(r, open_file(r, j->text, j->size, j->name));
    bl_xml_check_defines(r);
    bl_xml_link(r);
    bl_must(bl_document_check(r->document));
}

static bl_status run(bl_document **out, job *j, const bl_xml_options *options) {
    if (options) j->options = *options;
    bl_status status = bl_protect(read_document, j);
    bl_arena_clear(&j->reader.scratch);
    bl_text_clear(&j->reader.text);
    if (status != BL_OK) bl_document_free(j->reader.document);
    *out = status == BL_OK ? j->reader.document : NULL;
    return status;
}

bl_status bl_xml_read(bl_document **out, const char *path, const bl_xml_options *options) {
    return run(out, &(job){.name = path}, options);
}

bl_status bl_xml_parse(bl_document **out, const char *text, size_t size, const char *name,
                       const bl_xml_options *options) {
    return run(out, &(job){.text = text, .size = size, .name = name}, options);
}
