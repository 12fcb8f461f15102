/* XML as a tree of elements, with no regard to what they mean. Everything here throws. */
#pragma once

#include "base/text.h"
#include "formats/description.h"

typedef struct bl_xml_attribute {
    const char *name, *value;
} bl_xml_attribute;

typedef struct bl_xml_element {
    const char *name;
    bl_place place;
    bl_xml_attribute *attributes;
    size_t attribute_count;
    struct bl_xml_element *child, *next; /* its first child, and its next sibling */
} bl_xml_element;

/* The root element of `text`, in UTF-8 whatever the text's encoding. */
bl_xml_element *bl_xml_elements(bl_arena *arena, const char *text, size_t size, const char *file);

/* An attribute's value. Where there is none, the first gives NULL and the second throws. */
const char *bl_xml_get(const bl_xml_element *element, const char *name);
const char *bl_xml_need(const bl_xml_element *element, const char *name);

/* Throws if the element has an attribute that is not in `names`, which ends with NULL. */
void bl_xml_allow(const bl_xml_element *element, const char *const *names);
#define BL_XML_ALLOW(element, ...) bl_xml_allow(element, (const char *const[]){__VA_ARGS__, NULL})

/* Throws if the element has children. */
void bl_xml_expect_leaf(const bl_xml_element *element);

/* Throws `unknown <what> "<typed>"`, with the nearest name if any was offered. */
_Noreturn void bl_xml_unknown(bl_place place, const char *what, const bl_nearest *nearest);
