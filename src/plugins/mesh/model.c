#include "plugins/mesh/model.h"

#include "plugins/reading.h"

typedef struct loading {
    bl_object *object;
    bl_mesh_data data;
    bool smooth; /* the scene says so */
} loading;

/* A model's faces keep their fronts under a mirroring transform. */
static void take(void *argument) {
    loading *l = argument;
    bl_mesh *m = l->object->record;
    m->face_normals |= l->data.face_normals && !l->smooth;
    if (m->face_normals) l->data.normals = NULL;
    bl_mesh_load_data(l->object, &l->data);
    if (bl_transform_determinant(&m->to_world) >= 0) return;
    bl_face *faces = BL_SLOT(l->object, faces)->data;
    for (uint32_t i = 0; i < l->data.face_count; i++)
        faces[i] = (bl_face){faces[i].a, faces[i].c, faces[i].b};
    if (m->computed_normals) bl_mesh_compute_normals(l->object);
}

void bl_ask_model_part(bl_object *object, bl_reading *r, bl_model_format format) {
    if (bl_ask_boolean(r, "materials", false))
        bl_throw_at(BL_INVALID, bl_place_of(r, "materials"),
                    "with \"materials\" a file makes several shapes, so it must stand directly in a scene");
    int64_t index = bl_ask_integer(r, "shape_index", -1, 0, INT32_MAX);
    if (!object->path || (index < 0 && format == BL_MODEL_OBJ)) return;
    if (format == BL_MODEL_OBJ && !((bl_mesh *)object->record)->flip_tex_coords)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "flip_tex_coords"),
                    "the parts of an OBJ file always have their v flipped");
    const bl_model *model = bl_document_model(r->factory->document, object->path, format);
    if (index >= model->parts.count)
        bl_throw_at(BL_INVALID, bl_place_of(r, "shape_index"), "%s has %u parts, so there is no number %lld",
                    object->path, model->parts.count, (long long)index);
    bl_mesh_data merged = {0};
    if (index < 0) bl_must(bl_model_merge(&merged, model));
    loading l = {object, index < 0 ? merged : model->parts.items[index].mesh,
                 !bl_ask_boolean(r, "face_normals", true)};
    bl_status status = bl_protect(take, &l);
    bl_mesh_data_clear(&merged);
    if (status != BL_OK) bl_throw_at(status, object->place, "%s", bl_last_error());
}
