/* Objects from a description, and a description of edited objects. Everything here throws. */
#pragma once

#include "base/pool.h"
#include "formats/description.h"
#include "plugins/object_set.h"

/* Set the first four members, and clear it whether or not it fails. */
typedef struct bl_factory {
    bl_arena *arena;
    bl_document *document;
    const bl_load_options *options;
    bl_variant variant;
    bl_pool *pool;                /* may be NULL */
    bool owns_pool;               /* it made one, having several files to load */
    BL_LIST(bl_object *) owned;   /* every object that it made */
    BL_LIST(bl_object *) pending; /* those yet to load, each after all that its `update` reads */
    bl_object **made;             /* by the index of their nodes */
} bl_factory;

/* The node's object, made once, with all that it holds. It is borrowed, and may not be loaded yet. */
bl_object *bl_factory_make(bl_factory *factory, bl_node *node);
bl_object *bl_factory_make_default(bl_factory *factory, bl_kind kind, bl_place place);
/* The same for a node outside the document. With `lenient`, properties may be left unused. */
bl_object *bl_factory_make_with(bl_factory *factory, const bl_plugin *plugin, bl_node *node, bool lenient);
/* What a value, or a texture's node, stands for as that field. */
bl_object *bl_factory_make_texture(bl_factory *factory, const bl_field *field, const bl_property *property);
/* An empty place for a reference that the factory releases. It is good until the next object is made. */
bl_object **bl_factory_own(bl_factory *factory);
/* Loads and updates every object made so far. */
void bl_factory_load(bl_factory *factory);
/* Lets go of its objects. It does not throw. */
void bl_factory_clear(bl_factory *factory);

/* foreign.c: the type that the caller registered for the node, or NULL; and an object of it. */
const bl_foreign_type *bl_factory_foreign_type(const bl_factory *factory, const bl_node *node);
bl_object *bl_factory_make_foreign(bl_factory *factory, const bl_foreign_type *type, bl_node *node);

/* Fails unless each of a scene's own properties is an object, or a setting that changes no picture. */
void bl_check_scene_settings(bl_factory *factory, bl_node *scene);

/* The plugin that a node names. Fails with BL_UNSUPPORTED if only Mitsuba has it, else BL_INVALID. */
const bl_plugin *bl_plugin_find(bl_tag tag, const char *type, bl_place place);
bl_tag bl_kind_tag(bl_kind kind);
/* The tag of the plugin of that name, ours or only Mitsuba's. */
bl_tag bl_tag_of_type(const char *type, bl_place place);
/* "rfilter" and "filter" both name one kind. */
bl_kind bl_kind_named(const char *name);

/* Fails unless these words, for a field that is no child or array, are finite and within what binds it. */
void bl_field_check(const bl_field *field, const void *words);

/* What has to be written as the file `name`: these bytes, or else the slot as a picture. */
typedef struct bl_saved_picture {
    const char *name;
    const bl_slot *slot;
    uint32_t margin;
    const void *bytes;
    size_t size;
} bl_saved_picture;

/* Set the first two members: `document` is a copy of the objects' own. */
struct bl_writing {
    bl_arena *arena;
    bl_document *document;
    BL_LIST(bl_saved_picture) pictures;
    bl_object_set described;  /* the objects that have nodes */
    BL_LIST(bl_node *) nodes; /* and those nodes, in the same order */
    uint32_t written_count;   /* how many of them the author wrote */
    bl_node *node;            /* the one being written */
};

/* Brings the document up to date with every edit of `objects`. `made` has those of its nodes. */
void bl_describe_edits(bl_writing *w, const bl_object_set *objects, bl_object *const *made);
