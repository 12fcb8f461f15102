/* A scene as its author described it: plugins by name, with their properties. It comes from XML (xml.h) or
 * from the calls below, and knows nothing of what any plugin means. Nodes may be shared; there are no cycles.
 * Everything in a document belongs to its arena and dies with it. */
#pragma once

#include "base/arena.h"
#include "formats/matrix.h"

#include <backlight/object.h>

/* No chain of nodes in a checked document is longer, references included, so readers may recurse. */
enum { BL_MAX_NODE_DEPTH = 64 };

typedef enum bl_tag {
    BL_TAG_SCENE,
    BL_TAG_SHAPE,
    BL_TAG_BSDF,
    BL_TAG_TEXTURE, /* also <spectrum type="...">, which Mitsuba takes for a texture */
    BL_TAG_EMITTER,
    BL_TAG_SENSOR,
    BL_TAG_FILM,
    BL_TAG_RFILTER,
    BL_TAG_SAMPLER,
    BL_TAG_INTEGRATOR,
    BL_TAG_MEDIUM,
    BL_TAG_PHASE,
    BL_TAG_VOLUME,
    BL_TAG_COUNT,
} bl_tag;

typedef enum bl_property_kind {
    BL_PROPERTY_BOOLEAN,
    BL_PROPERTY_INTEGER,
    BL_PROPERTY_FLOAT,
    BL_PROPERTY_STRING,
    BL_PROPERTY_VECTOR, /* a point too */
    BL_PROPERTY_RGB,
    BL_PROPERTY_SPECTRUM,
    BL_PROPERTY_TRANSFORM,
    BL_PROPERTY_NODE,
    BL_PROPERTY_TENSOR, /* this and the next are borrowed from the caller, and have no form in XML */
    BL_PROPERTY_OPAQUE,
    BL_PROPERTY_KIND_COUNT,
} bl_property_kind;

/* As XML spells them: "bsdf", "float". */
const char *bl_tag_name(bl_tag tag);
const char *bl_property_kind_name(bl_property_kind kind);

/* A constant, values[0], if `wavelengths` is NULL. Else `count` samples at rising wavelengths in nm.
 * A spectrum in a file has been read into this form. */
typedef struct bl_spectrum_samples {
    uint32_t count;
    const double *wavelengths, *values;
} bl_spectrum_samples;

typedef struct bl_node bl_node;

typedef struct bl_property {
    const char *name; /* a node's unnamed children are "_arg_0", "_arg_1" ... as in Mitsuba */
    bl_place place;
    bl_property_kind kind;
    bool unnamed;
    bool reference; /* `node` is defined elsewhere, and named here by its id */
    bool used;      /* for the reader to set, so that it can report the rest */
    union {
        bool boolean;
        int64_t integer;
        double number;
        const char *string;
        double vector[3]; /* VECTOR and RGB */
        bl_spectrum_samples spectrum;
        bl_matrix transform;
        bl_node *node;
        const bl_tensor *tensor;
        void *opaque;
    };
} bl_property;

struct bl_node {
    bl_tag tag;
    uint32_t index;   /* in the document's `nodes`, and the same in a copy */
    const char *type; /* the plugin, such as "diffuse"; "scene" for a scene */
    const char *id;   /* NULL unless the author gave one */
    bl_object *live;  /* borrowed: the node stands for this object, and has no properties */
    bl_place place;
    BL_LIST(bl_property) properties; /* in the author's order. Adding one moves the others */
    uint32_t unnamed_count;
    uint32_t *slots; /* a hash table of the names, once there are many */
};

typedef struct bl_document {
    bl_arena arena;
    bl_node *root;
    BL_LIST(bl_node *) nodes;
    BL_LIST(const char *) folders; /* where its files are looked for, in order */
    struct bl_model *models;       /* the files that its objects are being made from; see model/model.h */
    struct bl_listings *listings;  /* of the folders that were searched without regard to case */
} bl_document;

/* An empty document. Its builder sets `root`. */
bl_status bl_document_new(bl_document **out);
/* Shares nothing with the original, so either may be edited or freed. */
bl_status bl_document_copy(bl_document **out, const bl_document *document);
void bl_document_free(bl_document *document);
/* Fails with BL_INVALID if a node contains itself, or a chain is longer than BL_MAX_NODE_DEPTH. */
bl_status bl_document_check(const bl_document *document);

/* A node without properties or a parent. The strings are copied; `id` may be NULL. */
bl_status bl_node_new(bl_node **out, bl_document *document, bl_tag tag, const char *type, const char *id,
                      bl_place place);

/* NULL if there is none. Leaves `used` alone. */
bl_property *bl_node_find(const bl_node *node, const char *name);

/* Appends a copy of `property`, with its strings and samples; a NULL name makes it unnamed.
 *     bl_node_add(document, node, &(bl_property){.name = "fov", .kind = BL_PROPERTY_FLOAT, .number = 40});
 * Fails with BL_INVALID if the name is taken. */
bl_status bl_node_add(bl_document *document, bl_node *node, const bl_property *property);
/* The same, but a property of that name is replaced where it stands. */
bl_status bl_node_set(bl_document *document, bl_node *node, const bl_property *property);
/* Does nothing if there is none. */
void bl_node_remove(bl_node *node, const char *name);

/* Has `folder` searched before the others, or after them. */
bl_status bl_document_add_folder(bl_document *document, const char *folder, bool first);

/* The absolute path, in the document's arena, of the file that the author called `name` at `place`. It is
 * looked for in the document's folders, beside place.file and in the working folder; then again with
 * backslashes as slashes and ignoring case. Fails with BL_IO and a message that starts with the place. */
bl_status bl_document_resolve(const char **out, bl_document *document, const char *name, bl_place place);
