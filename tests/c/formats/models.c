/* STL, glTF and OBJ with materials, damaged and short of memory. What they mean is tested from Python. */
#include "files.h"

#include "formats/model/model.h"

static bl_status try_stl(const char *path) {
    bl_mesh_data mesh;
    bl_status status = bl_mesh_read_stl(&mesh, path, NULL);
    bl_mesh_data_clear(&mesh);
    return status;
}

TEST(stl_survives_damage) {
    check_robust(try_stl,
                 WRITE_LITERAL("a.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
                                        "vertex 0 1 0\nendloop\nendfacet\nendsolid"),
                 0);
    const uint8_t binary[134] = {[80] = 1, [111] = 0x40, [127] = 0x40};
    check_robust(try_stl, write_bytes("b.stl", binary, sizeof binary), 0);
}

typedef struct attempt {
    bl_document *document;
    const char *path, *type;
} attempt;

static void import(void *argument) {
    const attempt *a = argument;
    bl_document *d = a->document;
    bl_node *shape = NULL;
    bl_must(bl_node_new(&d->root, d, BL_TAG_SCENE, "scene", NULL, (bl_place){0}));
    bl_must(bl_node_new(&shape, d, BL_TAG_SHAPE, a->type, NULL, (bl_place){0}));
    bl_must(bl_node_add(d, shape, &(bl_property){"filename", .kind = BL_PROPERTY_STRING, .string = a->path}));
    bl_must(bl_node_add(d, shape, &(bl_property){"materials", .kind = BL_PROPERTY_BOOLEAN, .boolean = true}));
    bl_must(bl_node_add(d, d->root, &(bl_property){.kind = BL_PROPERTY_NODE, .node = shape}));
    bl_document_import(d);
    bl_mesh_data merged;
    bl_must(bl_model_merge(&merged, d->models));
    bl_mesh_data_clear(&merged);
}

static bl_status try_model(const char *path, const char *type) {
    attempt a = {NULL, path, type};
    BL_TRY(bl_document_new(&a.document));
    bl_status status = bl_protect(import, &a);
    bl_document_free(a.document);
    return status;
}

static bl_status try_glb(const char *path) { return try_model(path, "gltf"); }

TEST(glb_survives_damage) {
    static const char json[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0,\"children\":[1]},{\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"COLOR_0\":0},\"material\":0}]}],"
        "\"materials\":[{\"normalTexture\":{\"index\":0}}],\"textures\":[{\"source\":0}],\"images\":[{\"bufferView\":0}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"buffers\":[{\"byteLength\":36}]}";
    bl_text file = {0};
    PUT(&file, uint32_t, 0x46546c67, 2, 0, sizeof json, 0x4e4f534a);
    bl_text_append(&file, json, sizeof json);
    PUT(&file, uint32_t, 36, 0x4e4942);
    PUT(&file, float, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    check_robust(try_glb, write_and_clear("a.glb", &file), 0);
}

static bl_status try_obj(void *path) { return try_model(path, "obj"); }

TEST(obj_with_materials_survives_any_failed_allocation) {
    WRITE_LITERAL("a.png", "");
    WRITE_LITERAL("a.mtl", "newmtl a\nKd 1 0 0\nmap_Kd -o 1 1 c:\\a.png\nbump a.png\nnewmtl b\nKe 1\nd 0.5");
    const char *path = WRITE_LITERAL(
        "a.obj", "mtllib a.mtl\nv 0 0 0 1 1 1\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3");
    CHECK_OK(try_obj((void *)path));
    test_fail_each_allocation(try_obj, (void *)path, 1);
}
