/* An OBJ file as one mesh with a part for each material. */
#include "formats/mesh_obj.h"
#include "formats/model/model.h"

#include <stdlib.h>
#include <string.h>

typedef struct splitter {
    bl_model *model;
    const bl_document *document;
    bl_obj obj;
    const bl_obj_mark *library;
    const char *path;
    bl_obj_mark *names; /* of the materials, sorted; `first` is the material's index */
    uint32_t name_count;
    bl_mesh_reader reader; /* of the part at hand */
    const bl_obj_mark *runs;
    size_t run_count;
} splitter;

static void find_library(void *argument) {
    splitter *s = argument;
    s->path = bl_model_resolve(&s->model->arena, s->document, s->path,
                               (bl_place){s->model->path, s->library->line});
}

static bool read_library(splitter *s, const char *name) {
    s->path = name;
    bl_status status = bl_protect(find_library, s);
    if (status == BL_IO) return false;
    bl_must(status);
    bl_model_read_mtl(s->model, s->path);
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const bl_obj_mark *)a)->name, ((const bl_obj_mark *)b)->name);
}

static int by_line(const void *a, const void *b) {
    uint32_t x = ((const bl_obj_mark *)a)->line, y = ((const bl_obj_mark *)b)->line;
    return (x > y) - (x < y);
}

static int by_name_and_place(const void *a, const void *b) {
    const bl_obj_mark *x = a, *y = b;
    int order = by_name(a, b);
    return order ? order : (x->first > y->first) - (x->first < y->first);
}

/* Sorts them by name and keeps the last of each, whose `count` tells how many went. Returns how many stay. */
static uint32_t keep_last(bl_obj_mark *marks, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) marks[i].first = i;
    if (count) qsort(marks, count, sizeof *marks, by_name_and_place);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept && !by_name(&marks[kept - 1], &marks[i])) marks[i].count = marks[--kept].count + 1;
        marks[kept++] = marks[i];
    }
    return kept;
}

/* The line is one name that may hold spaces, or else several. Some programs repeat it for every object. */
static void read_libraries(splitter *s) {
    bl_obj_mark *libraries = s->obj.libraries.items;
    uint32_t count = keep_last(libraries, s->obj.libraries.count);
    if (!count) return;
    qsort(libraries, count, sizeof *libraries, by_line);
    for (s->library = libraries; s->library < libraries + count; s->library++) {
        if (read_library(s, s->library->name)) continue;
        bool any = false;
        char *names = bl_arena_format(&s->model->arena, "%s", s->library->name), *rest = NULL;
        for (char *name = strtok_r(names, " \t", &rest); name; name = strtok_r(NULL, " \t", &rest))
            any |= read_library(s, name);
        if (!any)
            bl_log(BL_LOG_WARNING, "%s:%u: cannot find \"%s\"", s->model->path, s->library->line,
                   s->library->name);
    }
}

static void index_materials(splitter *s) {
    const bl_model *model = s->model;
    s->names = BL_NEW(&s->obj.reader.scratch, bl_obj_mark, model->materials.count + 1);
    for (uint32_t i = 0; i < model->materials.count; i++) s->names[i].name = model->materials.items[i].name;
    s->name_count = keep_last(s->names, model->materials.count);
}

static uint32_t material_named(const splitter *s, const bl_obj_mark *run) {
    bl_model *model = s->model;
    bl_model_material wanted =
        bl_plain_material(bl_arena_format(&model->arena, "%s", *run->name ? run->name : "default"));
    const bl_obj_mark *found =
        bsearch(&(bl_obj_mark){.name = wanted.name}, s->names, s->name_count, sizeof *found, by_name);
    if (found && found->count)
        bl_log(BL_LOG_WARNING, "%s:%u: the material \"%s\" is defined %zu times, and the last is used",
               model->path, run->line, found->name, found->count + 1);
    if (found) return (uint32_t)found->first;
    if (*run->name)
        bl_log(BL_LOG_WARNING, "%s:%u: the material \"%s\" is not defined, so it is grey", model->path,
               run->line, run->name);
    wanted.matte = true;
    wanted.colour = (bl_model_input){.value = {0.5, 0.5, 0.5}};
    BL_APPEND(&model->arena, model->materials, wanted);
    return model->materials.count - 1;
}

static void weld_runs(void *argument) {
    splitter *s = (splitter *)((char *)argument - offsetof(splitter, reader));
    size_t count = 0;
    for (size_t i = 0; i < s->run_count; i++) count += s->runs[i].count;
    bl_corner *corners = BL_NEW(&s->reader.scratch, bl_corner, count), *at = corners;
    for (size_t i = 0; i < s->run_count; at += s->runs[i++].count)
        memcpy(at, s->obj.corners + s->runs[i].first, s->runs[i].count * sizeof *at);
    bl_obj_weld(&s->reader, &s->obj, corners, count);
}

/* In the order of their materials' names. */
static void add_parts(splitter *s) {
    bl_model *model = s->model;
    bl_obj_mark *runs = s->obj.runs.items, *end = runs + s->obj.runs.count;
    index_materials(s);
    qsort(runs, s->obj.runs.count, sizeof *runs, by_name_and_place);
    for (s->runs = runs; s->runs < end; s->runs += s->run_count) {
        for (s->run_count = 1;
             s->runs + s->run_count < end && !strcmp(s->runs[s->run_count].name, s->runs->name);)
            s->run_count++;
        bl_mesh_data *mesh = bl_model_add_part(model, material_named(s, s->runs));
        s->reader = (bl_mesh_reader){0};
        bl_must(bl_mesh_read(mesh, weld_runs, &s->reader, model->path, NULL));
    }
}

static void split(void *argument) {
    splitter *s = argument;
    bl_model *model = s->model;
    bl_obj_parse(&s->obj);
    if (!s->obj.corner_count) bl_throw(BL_INVALID, "%s: there are no faces", model->path);
    read_libraries(s);
    add_parts(s);
    const char *name = strrchr(model->path, '/') + 1;
    BL_APPEND(&model->arena, model->meshes, (bl_model_mesh){0, model->parts.count, 1});
    BL_APPEND(&model->arena, model->placements,
              (bl_model_placement){bl_arena_format(&model->arena, "%.*s", (int)strcspn(name, "."), name), 0,
                                   bl_matrix_identity()});
}

void bl_model_read_obj(bl_model *model, const bl_document *document) {
    splitter s = {model, document,
                  .obj.reader = {.options.flip_tex_coords = true, .place.file = model->path}};
    bl_status status = bl_protect(split, &s);
    bl_obj_clear(&s.obj);
    bl_arena_clear(&s.obj.reader.scratch);
    bl_must(status);
}
