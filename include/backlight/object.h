/* Objects: a scene's shapes, materials, lights and the rest, made and edited one by one.
 *
 *     bl_item red = {"reflectance", BL_ITEM_RGB, .vector = {0.6, 0.1, 0.1}};
 *     bl_made made;
 *     bl_make(&made, NULL, &(bl_recipe){.type = "diffuse", .items = &red, .count = 1}, NULL);
 *     bl_edit edit = {.values = (float[]){0.1f, 0.6f, 0.1f}, .count = 3};
 *     bl_object_find_param(&edit.object, &edit.field, made.object, "reflectance.value");
 *     bl_objects_edit(&edit, 1, NULL);
 *     bl_object_release(made.object);
 *
 * Objects are counted. One may stand alone, or be part of several others and of several scenes, which all see
 * its edits. Threads may share an object while none edits it. The kinds are "texture", "volume", "bsdf",
 * "emitter", "shape", "sensor", "filter", "integrator", "film" and "sampler". */
#ifndef BACKLIGHT_OBJECT_H
#define BACKLIGHT_OBJECT_H

#include "array.h"

typedef struct bl_object bl_object;
typedef struct bl_scene bl_scene;

BL_API bl_object *bl_object_retain(bl_object *object);
BL_API void bl_object_release(bl_object *object);

/* --- Describing them. A description only borrows what it points to. --- */

enum { BL_MAX_RANK = 4, BL_MAX_COMPONENTS = 32 };

typedef struct bl_tensor {
    bl_array *array; /* row-major. If it is attached, gradients flow back to it */
    uint32_t rank;
    size_t shape[BL_MAX_RANK];
    bool srgb; /* a picture whose values are encoded */
} bl_tensor;

typedef enum bl_item_type {
    BL_ITEM_BOOLEAN,
    BL_ITEM_INTEGER,
    BL_ITEM_NUMBER,
    BL_ITEM_STRING,
    BL_ITEM_VECTOR, /* a point too */
    BL_ITEM_RGB,    /* in `vector` */
    BL_ITEM_SPECTRUM,
    BL_ITEM_TRANSFORM,
    BL_ITEM_TENSOR,
    BL_ITEM_OBJECT,    /* one that exists already, and is shared */
    BL_ITEM_RECIPE,    /* one to be made */
    BL_ITEM_REFERENCE, /* in `string`: the id of another, or the names that lead to it, between dots */
    BL_ITEM_OPAQUE,    /* handed on to a foreign type */
} bl_item_type;

typedef struct bl_item {
    const char *name; /* may be NULL for an object */
    bl_item_type type;
    union {
        bool boolean;
        int64_t integer;
        double number, vector[3], transform[4][4];
        const char *string;
        struct {
            size_t count;
            const double *wavelengths, *values; /* rising, in nm; or NULL and one value, for a constant */
        } spectrum;
        bl_tensor tensor;
        bl_object *object;
        const struct bl_recipe *recipe;
        void *opaque;
    };
} bl_item;

typedef struct bl_recipe {
    const char *type; /* a plugin's name, or "scene" */
    const bl_item *items;
    size_t count;
    const char *id; /* if NULL, the object is called as its item is */
} bl_recipe;

/* --- Making them --- */

/* A type of the caller's own. It hides a plugin of the same name. */
typedef struct bl_foreign_type {
    const char *kind, *name;
    /* Called on the thread that loads. The objects among the items are loaded, and all are
     * BL_ITEM_OBJECT. It gives an object of that kind, usually from bl_object_new_foreign. */
    bl_status (*make)(bl_object **out, void *user, const bl_recipe *recipe);
    void *user;
} bl_foreign_type;

typedef struct bl_load_options {
    const char *const *defines; /* "name=value", the values of the file's $names */
    size_t define_count;
    const char *const *search_paths; /* folders in which to look for the files it names */
    size_t search_path_count;
    const char *variant; /* "rgb" (NULL), "mono", "spectral" or a Mitsuba variant; "cuda_..." for the card */
    const bl_foreign_type *types;
    size_t type_count;
    bool serial; /* files are loaded one after another */
} bl_load_options;

/* One of the two, to be released. */
typedef struct bl_made {
    bl_object *object;
    bl_scene *scene;
} bl_made;

/* These make whatever a recipe, or Mitsuba's XML, describes. `options` may be NULL. So may `context`, and
 * then a scene serves only for calls on arrays. They fail with BL_IO, BL_INVALID or BL_UNSUPPORTED, and a
 * message that starts with the place. */
BL_API bl_status bl_make(bl_made *out, bl_context *context, const bl_recipe *recipe,
                         const bl_load_options *options);
BL_API bl_status bl_make_from_file(bl_made *out, bl_context *context, const char *path,
                                   const bl_load_options *options);
BL_API bl_status bl_make_from_text(bl_made *out, bl_context *context, const char *xml,
                                   const bl_load_options *options);

/* An object whose methods are traced (array_call.h). It has the fields that all of its kind have, such as
 * "to_world", and their attachments, such as a sensor's film. It takes those from the items, and marks the
 * ones that it took in `used`. `foreign` is copied, and released even on failure. */
struct bl_foreign;
BL_API bl_status bl_object_new_foreign(bl_object **out, bool *used, const char *kind, const bl_recipe *recipe,
                                       const struct bl_foreign *foreign);

/* --- Looking at them. What these give is borrowed, and good until the object is edited or released. --- */

typedef struct bl_object_info {
    const char *kind, *plugin;  /* the latter is "foreign" for all foreign objects */
    const char *name;           /* its "id" in the description, or NULL */
    const char *path;           /* of the file that it was loaded from, or NULL */
    uint32_t id;                /* in arrays; unique among the live objects of its kind */
    uint32_t flags;             /* as Mitsuba's for its kind */
    const uint32_t *components; /* the flags of each of a BSDF's lobes */
    size_t component_count;
    float mean;  /* of a texture */
    bool varies; /* a texture depends on the place */
    size_t member_count;
    const struct bl_foreign *foreign; /* or NULL */
} bl_object_info;

BL_API bl_object_info bl_object_about(const bl_object *object);

/* The live object with that id, to be released, or NULL. */
BL_API bl_object *bl_object_with_id(const char *kind, uint32_t id);

/* What is in the field `name`, or else the attachment of that kind, such as a shape's "bsdf". May be NULL. */
BL_API bl_object *bl_object_child(const bl_object *object, const char *name);
/* NULL past the last. `name` may be NULL. */
BL_API bl_object *bl_object_member(const char **name, const bl_object *object, size_t index);

BL_API bl_status bl_object_set_name(bl_object *object, const char *name);
/* Sets the flags, components and mean. Its holders read them when they are made or edited. Fails with
 * BL_INVALID unless the object is foreign. */
BL_API bl_status bl_object_set_traits(bl_object *object, const bl_object_info *traits);

typedef struct bl_field_info {
    const char *name, *doc;
    const char *property; /* its name in a description, or NULL if it is not read from there */
    /* "number", "integer", "boolean", "vector", "transform", "uv_transform", "array", or a child's kind */
    const char *type;
    double initial;
    float low, high;            /* the legal range, possibly infinite */
    const char *const *choices; /* the names of an integer's values, and then NULL; or NULL */
    const char *refusal;        /* why it has no gradient in a picture, or NULL */
    bool parameter, required, optional, resizable;
} bl_field_info;

typedef struct bl_field_value {
    bl_field_info about;
    bool integer; /* `values` points to uint32_t, not to float */
    uint32_t rank;
    size_t shape[BL_MAX_RANK], count;
    const void *values;      /* NULL for a texture that an edit left on the card: export `array` */
    const float *remainders; /* what rounding took from them, in a `_double` variant. NULL for an array */
    bl_array *array;         /* an array's memory. NULL for other fields, and where it is absent */
    bl_array *source;        /* the same values, attached, if they need a gradient */
    uint64_t stamp;          /* rises when the values or the source change */
} bl_field_value;

/* Any field but a child. Fails with BL_INVALID if there is no such field. */
BL_API bl_status bl_object_read(bl_field_value *out, const bl_object *object, const char *field);

/* One step of a key: a parameter of `object`, or with `field` NULL that object itself, as a child. */
typedef struct bl_entry {
    const char *name;
    bl_object *object;
    const char *field;
} bl_entry;

typedef bl_status bl_entry_fn(void *user, const bl_entry *entry);

/* These visit in order, until a visit fails. The first two go one level down. The third visits every
 * parameter, named by its whole key, which lasts for that visit. */
BL_API bl_status bl_object_entries(bl_object *object, bl_entry_fn *visit, void *user);
BL_API bl_status bl_scene_entries(const bl_scene *scene, bl_entry_fn *visit, void *user);
BL_API bl_status bl_object_params(bl_object *root, bl_entry_fn *visit, void *user);

/* Fails with BL_INVALID, and names the nearest key. */
BL_API bl_status bl_object_find_param(bl_object **owner, const char **field, bl_object *root,
                                      const char *key);

/* Visits the foreign objects that an object is or owns, some perhaps twice. */
BL_API bl_status bl_object_foreigners(bl_object *object, bl_entry_fn *visit, void *user);

/* A scene's "shape", "emitter", "sensor" or "integrator" objects. NULL past the last. */
BL_API bl_object *bl_scene_object(const bl_scene *scene, const char *kind, size_t index);

/* --- Editing them --- */

typedef struct bl_edit {
    bl_object *object;
    const char *field;
    const char *key;    /* what messages call it; may be NULL */
    const void *values; /* `count` floats or uint32_t, which are copied */
    /* Or else `count` arrays: one that has all the values, and is shared, or one for each. Gradients flow
     * back to those that are attached. */
    bl_array *const *arrays;
    size_t count;
    bool any_field; /* it need not be a parameter: a sampler's "sample_count", say */
    uint32_t rank;  /* of a tensor's new shape; 0 keeps the old one */
    size_t shape[BL_MAX_RANK];
} bl_edit;

/* Sets several parameters at once, and then whatever is derived from them. Giving the values that one has
 * already only changes where its gradient goes. Fails with BL_INVALID, naming the key and changing nothing,
 * if a value is not finite or not one that the plugin can use, or that `scene` can, unless that is NULL.
 * Evaluates. */
BL_API bl_status bl_objects_edit(const bl_edit *edits, size_t count, bl_scene *scene);

/* --- The plugins --- */

typedef struct bl_plugin_info {
    const char *kind, *name, *doc;
    const char *also; /* on what it reads beside its fields, in Markdown; may be NULL */
    size_t field_count;
} bl_plugin_info;

/* Both are false past the last. */
BL_API bool bl_plugin_about(bl_plugin_info *out, size_t plugin);
BL_API bool bl_plugin_field(bl_field_info *out, size_t plugin, size_t field);

#endif
