/* PLY as a table of tables: its header, and its values one at a time. Everything here throws. */
#pragma once

#include "base/text.h"
#include "formats/mesh_reader.h"

typedef enum bl_ply_type {
    BL_PLY_NONE,
    BL_PLY_INT8,
    BL_PLY_UINT8,
    BL_PLY_INT16,
    BL_PLY_UINT16,
    BL_PLY_INT32,
    BL_PLY_UINT32,
    BL_PLY_FLOAT32,
    BL_PLY_FLOAT64,
} bl_ply_type;

typedef struct bl_ply_property {
    const char *name;
    bl_ply_type type, count_type; /* a list has both */
    float *column;                /* where the mesh reader wants its values, if anywhere */
    uint32_t stride;
} bl_ply_property;

typedef struct bl_ply_element {
    const char *name;
    uint32_t count; /* the file is long enough for this many rows */
    BL_LIST(bl_ply_property) properties;
} bl_ply_element;

typedef struct bl_ply {
    bl_mesh_reader reader;
    bl_text file;
    const char *at;
    bool ascii, big_endian;
    char line_end; /* the last byte of each line */
    BL_LIST(bl_ply_element) elements;
} bl_ply;

/* Reads the file and parses its header. */
void bl_ply_open(bl_ply *ply);
double bl_ply_next(bl_ply *ply, bl_ply_type type);
/* The length of a list, which the rest of the file could hold. */
uint32_t bl_ply_next_count(bl_ply *ply, const bl_ply_property *list);
void bl_ply_expect_end(bl_ply *ply);

/* Throws BL_INVALID with the last error, after the current line or byte. */
_Noreturn void bl_ply_rethrow(const bl_ply *ply);
#define bl_ply_throw(ply, ...) (bl_set_error(__VA_ARGS__), bl_ply_rethrow(ply))
