/* Mitsuba's XML scene format, to and from a description. */
#pragma once

#include "base/text.h"
#include "formats/description.h"

typedef struct bl_xml_options {
    const char *const *defines; /* "name=value", the values of the file's $names */
    size_t define_count;
    const char *const *search_paths; /* searched after the scene's own folder */
    size_t search_path_count;
} bl_xml_options;

/* Parameters are substituted, includes inlined, references resolved and old versions upgraded. The root need
 * not be a scene. `options` may be NULL. Fails with BL_IO, BL_INVALID or BL_UNSUPPORTED, and a message that
 * starts with "file:line: " wherever a line is at fault. */
bl_status bl_xml_read(bl_document **out, const char *path, const bl_xml_options *options);
/* The same for text in memory, which messages call `name`. */
bl_status bl_xml_parse(bl_document **out, const char *text, size_t size, const char *name,
                       const bl_xml_options *options);

/* Writes what the root reaches as one XML file, whole or not at all. Numbers read back exactly. Each
 * "filename" is written as the absolute path it resolves to, so the file loads from anywhere; but that of a
 * property without a place (place.file is NULL) is kept as it is, for files to be put beside this one.
 * Fails with BL_IO, or BL_INVALID for what XML cannot hold. */
bl_status bl_xml_write(const bl_document *document, const char *path);
