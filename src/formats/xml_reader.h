/* What the files that turn XML elements into a description share. Everything here throws. */
#pragma once

#include "formats/xml.h"
#include "formats/xml_element.h"

typedef struct bl_xml_parameter {
    const char *name, *value;
    bool declared; /* a <default> names it */
    bool unused;   /* the caller defined it, and no $name has asked for it */
} bl_xml_parameter;

/* A definition of an id, or a use of one. */
typedef struct bl_xml_id {
    const char *name;
    bl_place place;
    bl_node *node;      /* what it names, or the parent of a use */
    const char *source; /* the id that an alias stands for, or the property that a use fills */
    uint32_t order;     /* among the definitions */
} bl_xml_id;

enum { BL_XML_MAX_INCLUDE_DEPTH = 16 };

typedef struct bl_xml_reader {
    bl_arena scratch;
    bl_text text; /* for brief use */
    bl_document *document;
    BL_LIST(bl_xml_parameter) parameters;
    BL_LIST(bl_xml_id) ids, aliases, references;
    const char *open_files[BL_XML_MAX_INCLUDE_DEPTH];
    uint32_t open_count, include_count, depth;
    bool old; /* the current file is from before Mitsuba 2 */
} bl_xml_reader;

/* xml_names.c: $parameters and ids. */
void bl_xml_define(bl_xml_reader *r, const char *definition);
void bl_xml_default(bl_xml_reader *r, const char *name, const char *value, bl_place place);
void bl_xml_substitute(bl_xml_reader *r, bl_xml_element *element);
void bl_xml_check_defines(const bl_xml_reader *r);
void bl_xml_link(bl_xml_reader *r);

/* xml_value.c: fills in the name and value of a property whose kind is set, and is not a node. */
void bl_xml_read_value(bl_property *out, bl_xml_reader *r, bl_xml_element *element);
bool bl_xml_is_transform_step(const char *name);

/* xml_upgrade.c: what has changed since Mitsuba 0.6. */
void bl_xml_upgrade_element(bl_xml_reader *r, bl_xml_element *element);
const char *bl_xml_upgrade_name(bl_xml_reader *r, const bl_node *node, const char *name);
void bl_xml_upgrade_node(bl_xml_reader *r, bl_node *node);
void bl_xml_upgrade_plugin(bl_xml_reader *r, bl_node *node);
/* What version 2 needs too, and scenes keep when only their version is raised. */
void bl_xml_upgrade_any(bl_xml_reader *r, bl_node *node);
