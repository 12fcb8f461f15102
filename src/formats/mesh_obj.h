/* The statements of an OBJ file, before its corners are made into vertices. Everything here throws. */
#pragma once

#include "formats/mesh_weld.h"

/* Rows are numbered from 1, as in the file. Row 0 is zero, and stands for "none". */
typedef struct bl_obj_pool {
    const char *what;
    size_t width;
    float *values;
    size_t count, capacity;
} bl_obj_pool;

/* An `mtllib`, or a `usemtl` with the corners that follow it. */
typedef struct bl_obj_mark {
    const char *name;
    uint32_t line;
    size_t first, count;
} bl_obj_mark;

/* Set the reader's place and options. Its scratch holds the lists. */
typedef struct bl_obj {
    bl_mesh_reader reader;
    bl_text file;
    const char *at;
    bl_obj_pool positions, uvs, normals, colours;
    bl_corner *corners;
    size_t corner_count, corner_capacity;
    BL_LIST(bl_obj_mark) libraries, runs; /* no run is empty, and the first may have no name */
    bl_obj_mark material;
    BL_LIST(bl_corner) polygon;
    BL_LIST(uint32_t) indices;
    uint32_t *order;
    size_t order_capacity, skipped;
    uint32_t first_skipped_line;
} bl_obj;

void bl_obj_parse(bl_obj *o);
/* Fills r->mesh from some of its corners. */
void bl_obj_weld(bl_mesh_reader *r, const bl_obj *o, const bl_corner *corners, size_t count);
void bl_obj_clear(bl_obj *o);
