/* Plugins and their instances, as the host sees them. */
#pragma once

#include "base/status.h"
#include "plugins/variant.h"

#include <backlight/object.h>
#include <stdatomic.h>

typedef enum bl_kind {
    BL_KIND_texture,
    BL_KIND_volume,
    BL_KIND_bsdf,
    BL_KIND_emitter,
    BL_KIND_shape,
    BL_KIND_sensor,
    BL_KIND_filter,
    BL_KIND_integrator,
    BL_KIND_film,
    BL_KIND_sampler,
    BL_KIND_medium,
    BL_KIND_phase,
    BL_KIND_COUNT,
} bl_kind;

/* An object's attachments go by their kinds, but for the two media of a shape. */
enum { BL_INTERIOR = BL_KIND_COUNT, BL_EXTERIOR, BL_ATTACHMENT_COUNT };

/* In keys: the name of the kind, "interior_medium" or "exterior_medium". */
const char *bl_attachment_name(int attachment);

/* "texture", "bsdf" ...: what comes before the dot in a call through an interface. */
const char *bl_kind_name(bl_kind kind);

enum bl_field_role {
    BL_DERIVED = 0,     /* a hook sets it */
    BL_PARSED = 1 << 0, /* from the property of its name */
    BL_PARAM = 1 << 1,  /* it has a key, and can be edited */
    BL_FIXED = 1 << 2,  /* it is a constant in generated code, and so part of the structure */
    BL_HOST = 1 << 3,   /* no method reads it, so a device need not be given it */
    BL_VALUE = BL_PARSED | BL_PARAM,
    BL_SWITCH = BL_PARSED | BL_FIXED,
    BL_CHILD = BL_PARSED,
};

typedef enum bl_field_type {
    BL_FIELD_FLOAT,
    BL_FIELD_INTEGER, /* or a pair of them */
    BL_FIELD_FLOAT3,
    BL_FIELD_TRANSFORM,
    BL_FIELD_UV_TRANSFORM,
    BL_FIELD_ARRAY,
    BL_FIELD_TEXTURE, /* from here on, children */
    BL_FIELD_VOLUME,
    BL_FIELD_BSDF,
    BL_FIELD_INTEGRATOR,
    BL_FIELD_SHAPE,
    BL_FIELD_PHASE,
} bl_field_type;

/* What a parameter does to the paths of light. */
typedef enum bl_moves {
    BL_MOVES_NOTHING,
    BL_MOVES_SHADING, /* it turns their rays, or shifts their places in textures */
    BL_MOVES_EDGES,   /* and also silhouettes or shadows */
} bl_moves;

/* How much of the derivative by such a parameter an integrator has. */
typedef enum bl_motion { BL_MOTION_REFUSED, BL_MOTION_INTERIOR, BL_MOTION_WHOLE } bl_motion;

/* A record is made of 32-bit words. */
typedef struct bl_field {
    const char *name;
    uint32_t role;
    bl_field_type type;
    uint32_t offset, words;
    double initial;
    const char *doc;
    const char *refusal;  /* why a parameter has no gradient in a picture, or NULL */
    bool in_methods;      /* despite that, methods called on arrays have its derivative */
    bool only_in_methods; /* a derived field that has a source, but that pictures hold fixed */
    bl_moves moves;
    /* The legal range, unless both are zero. A child hands it on to its texture's values. It binds a value
     * without a gradient; of one with a gradient it only tells a fit where to stay. */
    float low, high;
    const char *property;       /* its name in a scene, if that is not `name` */
    const char *const *choices; /* an integer is the position of one of these names. They end with NULL */
    bool boolean;               /* an integer is 0 or 1 */
    bool integers;              /* an array holds uint32_t, not float */
    bool resizable;             /* an edit may change an array's size or shape. `update` checks it */
    bool stays_on_card;         /* an array that an edit gives there has no `data`: see residence.h */
    bool required;              /* there is no initial value */
    bool optional;              /* a child is absent unless the scene gives it */
    bool emissive;              /* a texture is light, whose white is not that of a reflectance */
} bl_field;

static inline bool bl_field_has_range(const bl_field *field) { return field->low < field->high; }

static inline const char *bl_property_of(const bl_field *field) {
    return field->property ? field->property : field->name;
}

static inline bool bl_field_is_child(const bl_field *field) { return field->type >= BL_FIELD_TEXTURE; }

static inline bl_kind bl_child_kind(const bl_field *field) {
    static const bl_kind kinds[] = {BL_KIND_texture,    BL_KIND_volume, BL_KIND_bsdf,
                                    BL_KIND_integrator, BL_KIND_shape,  BL_KIND_phase};
    return kinds[field->type - BL_FIELD_TEXTURE];
}

/* What a shape offers to rays, in world space. It is the shape's own memory. */
typedef struct bl_outline {
    uint32_t count; /* of triangles or boxes */
    uint32_t vertex_count;
    const float *positions; /* triangles */
    const uint32_t *faces;
    const float *boxes; /* or the bounds, lower then upper, of what its `intersect` method takes */
} bl_outline;

typedef struct bl_slot bl_slot;
typedef struct bl_reading bl_reading;
typedef struct bl_writing bl_writing;

typedef struct bl_plugin {
    bl_kind kind;
    const char *name, *doc;
    /* One sentence of Markdown on the properties and objects that `configure` reads, with their defaults. */
    const char *also;
    const bl_field *fields;
    uint32_t field_count, words;
    uint32_t spectral_words; /* the last so many, which kernels are given only in spectral mode */
    const char *ir; /* its methods. Plugins that share them, and `fields`, share generated code too */
    _Atomic uint64_t *digest; /* if not NULL, two words that keep the hash of `ir` once it is known */
    bl_outline (*outline)(const bl_object *shape);
    /* The least count from there on that a sampler can use. NULL: any. */
    uint32_t (*round_samples)(uint32_t count);
    bl_motion motion;   /* of an integrator */
    bool varies;        /* a texture that depends on the place */
    bool environment;   /* an emitter that surrounds the scene */
    bool any_colours;   /* of one that is not built in: it is right in mono and spectral variants too */
    bool only_rgb;      /* set when one without that is loaded */
    bool finds_shapes;  /* its methods call bl_shape_of(hit->shape_id) */
    bool finds_members; /* they find its members by their ids. Such objects cannot be members themselves */

    /* The hooks may be NULL, and fail by throwing. What they call is in host.h. */

    /* Reads the properties that the table cannot, once the table's are read. */
    void (*configure)(bl_object *object, bl_reading *reading);
    /* Fills the arrays, on any thread. Neither it nor the `update` that follows may look at children. */
    void (*load)(bl_object *object);
    /* Checks the values and derives the rest: once loaded, with NULL, and after an edit of values, its own or
     * those of an object that it holds. `edited` is then one of the slots that are `changed`, or, but for
     * shapes, one that gained or lost its `source`. An emitter or a
     * sensor is also updated with NULL once its shape is loaded. So that a failure can be undone, it replaces
     * arrays and never writes in old ones, or in those that the edit gave. */
    void (*update)(bl_object *object, const bl_slot *edited);
    /* Gives derived slots their `source`, by operations on those of the others. It follows each `update`, and
     * runs alone after an edit that gave the same values again. */
    void (*attach)(bl_object *object);
    /* Describes the edits that the table cannot, once the table's are described. */
    void (*save)(const bl_object *object, bl_writing *writing);
} bl_plugin;

/* NULL past the last. */
const bl_plugin *bl_plugin_at(size_t index);
/* It must last for good. It takes the place of any that was added under its name. */
bl_status bl_plugin_add(const bl_plugin *plugin);

/* What a field holds outside the record. */
struct bl_slot {
    const bl_field *field;
    bl_object *child; /* may be NULL */
    bl_array *array;  /* of f32 or u32, in memory. It never changes once the hooks have run; may be NULL */
    void *data;       /* its words, unless they stay on the card */
    bl_array *source; /* if the field needs a gradient: its words as one attached array. Else NULL */
    bl_array *pool;   /* a cache of render/pools.c, which dies with the array */
    uint64_t pool_key;
    size_t count;
    uint32_t rank; /* of an array that is a tensor, or else 0 */
    union {
        uint32_t shape[BL_MAX_RANK];
        struct {
            uint32_t height, width, channels; /* of a picture */
        };
    };
    uint64_t stamp;      /* rises when its values or its source change */
    char *key;           /* the latest that it was listed or edited under, for messages; may be NULL */
    const char *name;    /* in keys, if not the field's. A member's slot named "" goes by the member's name */
    const char *refusal; /* a hook says why nothing below this child has a gradient in a picture */
    bool steers;         /* or that what is below it turns rays, as BL_MOVES_SHADING */
    bool hidden;         /* in this object the field has no key, whatever its role */
    bool edited;         /* it is no longer as the description has it */
    bool wanted;         /* it needs a gradient, though it may have no source */
    bool given;          /* the edit under way sets it */
    bool changed;        /* to other values than it had */
    bool srgb;           /* a picture from memory has yet to be made linear */
};

static inline bool bl_slot_is_fitted(const bl_slot *slot) { return slot->source || slot->wanted; }

/* That `object` holds `held`. */
typedef struct bl_holder {
    bl_object *object, *held;
    const bl_field *field;           /* NULL for an attachment or a member */
    struct bl_holder *next, **place; /* among the holders of `held` */
    struct bl_holder *sibling;       /* the holder's next link */
} bl_holder;

/* An object owns what it holds, but an emitter or a sensor does not own its shape: that slot is emptied when
 * the shape dies. */
struct bl_object {
    const bl_plugin *plugin;
    bl_place place;
    atomic_uint references;
    bl_variant variant; /* under which it was loaded */
    uint32_t id;        /* see directory.h */
    char *name;         /* its "id" in the description, or NULL */
    uint64_t version;   /* rises with each edit of its values, or of those that they are derived from */
    uint32_t flags;     /* as Mitsuba's for its kind, such as a BSDF's lobes. A hook sets them */
    uint32_t components[BL_MAX_COMPONENTS], component_count; /* the flags of each of a BSDF's lobes */
    bl_object **members; /* the objects of a batch, a group or the like, which are no fields */
    char **member_names; /* in keys. One that is empty has none */
    uint32_t member_count;
    struct bl_foreign *foreign; /* if its methods are traced; see <backlight/array_call.h> */
    void *record;   /* but for the words of children and arrays, which are filled in when it is rendered */
    bl_slot *slots; /* one for each field */
    /* Beside its fields, a shape has a BSDF and perhaps an emitter, a sensor and media, a sensor a film and
     * a sampler, and a film a filter. An emitter or a sensor may be in a medium. */
    bl_object *attached[BL_ATTACHMENT_COUNT];
    bl_holder *holders, *links; /* to it and from it. Both are under a lock of object.c */
    char *path;                 /* of the file that it loads */
    uint32_t extent;            /* the records in its tree, a shared one counted at each use */
    float mean;                 /* of a texture */
    bool loaded;                /* its hooks have run */
    bool changed;               /* the edit under way updates it */
    bool holds_foreign;         /* it is foreign, or something that it owns is */
};

static inline uint32_t bl_baked_words(const bl_plugin *plugin, uint32_t mode) {
    return plugin->words - (mode == BL_SPECTRAL ? 0 : plugin->spectral_words);
}

/* For a field that all plugins of a kind have, such as a filter's "radius". NULL if the object lacks it. */
const bl_slot *bl_object_slot(const bl_object *object, const char *field);
const void *bl_object_words(const bl_object *object, const char *field);

/* Where an emitter or a sensor has the shape that it belongs to. NULL if it can belong to none. */
bl_slot *bl_object_shape_slot(const bl_object *object);

/* Whether a texture, or one within it, depends on the place. */
bool bl_texture_varies(const bl_object *texture);

/* Whether an emitter surrounds the scene. */
bool bl_is_environment(const bl_object *emitter);

/* variant.c. The name is one of Mitsuba's, with or without its device. NULL is RGB. */
bl_status bl_variant_parse(bl_variant *out, const char *name);
const char *bl_colour_name(uint32_t mode);
/* The object, or one that it owns, whose colours were loaded for another mode; or NULL. The second throws. */
const bl_object *bl_colour_misfit(const bl_object *object, uint32_t mode);
void bl_need_colour(const bl_object *object, uint32_t mode);

/* A number greater than any before it, for versions and stamps. */
uint64_t bl_next_version(void);
