/* Objects from a description, and a description of edited objects. Everything here throws. */
#pragma once

#include "base/pool.h"
#include "formats/description.h"
#include "plugins/object.h"

/* Children are laid inline, so sharing them can double a record and its code at each level. */
enum { BL_MAX_EXTENT = 256 };

/* Set the first two members. The document must outlive the objects. */
typedef struct bl_factory {
    bl_arena *arena;
    bl_document *document;
    BL_LIST(bl_object *) objects; /* each after all those that its `update` reads */
    bl_object **made;             /* by the index of their nodes */
} bl_factory;

/* The node's object, made once, with all that it holds. It is not yet loaded. */
bl_object *bl_factory_make(bl_factory *factory, bl_node *node);
bl_object *bl_factory_make_default(bl_factory *factory, bl_kind kind, bl_place place);
/* Loads and updates every object. Whether or not it fails, each then needs bl_object_clear. */
void bl_factory_load(bl_factory *factory, bl_pool *pool);

/* Fails unless each of a scene's own properties is an object, or a setting that changes no picture. */
void bl_check_scene_settings(bl_node *scene);

/* The plugin that a node names. Fails with BL_UNSUPPORTED if only Mitsuba has it, else BL_INVALID. */
const bl_plugin *bl_plugin_find(bl_tag tag, const char *type, bl_place place);
bl_tag bl_kind_tag(bl_kind kind);

/* Fails unless these words, for a field that is no child or array, are finite and within what binds it. */
void bl_field_check(const bl_field *field, const void *words);

/* A texture that has to be written as the file `name`. */
typedef struct bl_saved_picture {
    const char *name;
    const bl_slot *slot;
    uint32_t margin;
} bl_saved_picture;

/* Set the first two members: `document` is a copy of the objects' own. */
struct bl_writing {
    bl_arena *arena;
    bl_document *document;
    BL_LIST(bl_saved_picture) pictures;
    bl_node **nodes; /* by the objects' numbers */
    bl_node *node;   /* the one being written */
};

/* Brings the document up to date with every edit. */
void bl_describe_edits(bl_writing *w, bl_object *const *objects, uint32_t count);
