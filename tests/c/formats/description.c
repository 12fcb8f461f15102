#include "files.h"

#include "formats/description.h"

#include <stdio.h>

static bl_status add_numbered(bl_document *document, int count) {
    BL_TRY(bl_node_new(&document->root, document, BL_TAG_SCENE, "scene", NULL, (bl_place){0}));
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "p%d", i);
        BL_TRY(bl_node_add(document, document->root,
                           &(bl_property){.name = name, .kind = BL_PROPERTY_INTEGER, .integer = i}));
    }
    return BL_OK;
}

TEST(properties_are_found_after_edits_and_a_copy_is_apart) {
    for (int count = 5; count <= 500; count *= 10) {
        bl_document *document = NULL, *copy = NULL;
        CHECK_OK(bl_document_new(&document));
        CHECK_OK(add_numbered(document, count));
        CHECK_OK(bl_document_copy(&copy, document));
        bl_node *root = document->root;
        bl_property text = {.name = "p3", .kind = BL_PROPERTY_STRING, .string = "new"};
        CHECK_FAILS(bl_node_add(document, root, &text), BL_INVALID, "\"p3\" is given twice");
        CHECK_OK(bl_node_set(document, root, &text));
        bl_node_remove(root, "p1");
        CHECK(!bl_node_find(root, "p1") && bl_node_find(root, "p4")->integer == 4);
        CHECK(bl_node_find(root, "p3") == &root->properties.items[2]);
        CHECK(!strcmp(bl_node_find(root, "p3")->string, "new"));
        bl_document_free(document);
        CHECK(bl_node_find(copy->root, "p1")->integer == 1 && bl_node_find(copy->root, "p3")->integer == 3);
        bl_document_free(copy);
    }
}

static bl_status build_and_copy(void *user) {
    (void)user;
    bl_document *document = NULL, *copy = NULL;
    BL_TRY(bl_document_new(&document));
    bl_status status = add_numbered(document, 40);
    if (status == BL_OK) status = bl_document_add_folder(document, ".", true);
    if (status == BL_OK) status = bl_document_copy(&copy, document);
    bl_document_free(document);
    bl_document_free(copy);
    return status;
}

TEST(descriptions_survive_failed_allocations) { test_fail_each_allocation(build_and_copy, NULL, 1); }

TEST(files_are_found_in_order_and_then_loosely) {
    CHECK_OK(bl_make_folders(test_path("first/Meshes")));
    CHECK_OK(bl_make_folders(test_path("second")));
    test_write("first/both", "");
    test_write("second/both", "");
    test_write("first/Meshes/teapot.obj", "");
    bl_document *document = NULL;
    CHECK_OK(bl_document_new(&document));
    CHECK_OK(bl_document_add_folder(document, test_path("second"), false));
    CHECK_OK(bl_document_add_folder(document, test_path("first"), true));
    const char *path = NULL;
    bl_place place = {"scene.xml", 3};
    CHECK_OK(bl_document_resolve(&path, document, "both", place));
    CHECK(strstr(path, "/first/both"));
    CHECK_OK(bl_document_resolve(&path, document, "meshes\\TEAPOT.obj", place));
    CHECK(strstr(path, "/first/Meshes/teapot.obj"));
    CHECK_FAILS(bl_document_resolve(&path, document, "Meshes/tepot.obj", place), BL_IO,
                "scene.xml:3: cannot find \"Meshes/tepot.obj\"");
    CHECK(!path && strstr(bl_last_error(), "did you mean \"teapot.obj\""));
    bl_document_free(document);
}

static bl_status find_twice_loosely(void *user) {
    bl_document *document = NULL;
    const char *path = NULL;
    BL_TRY(bl_document_new(&document));
    bl_status status = bl_document_add_folder(document, user, false);
    if (status == BL_OK) status = bl_document_resolve(&path, document, "A", (bl_place){0});
    if (status == BL_OK) status = bl_document_resolve(&path, document, "b", (bl_place){0});
    CHECK(status != BL_OK || strstr(path, "/cased/B"));
    bl_document_free(document);
    return status;
}

TEST(finding_loosely_survives_failed_allocations) {
    CHECK_OK(bl_make_folders(test_path("cased")));
    test_write("cased/a", ""), test_write("cased/B", "");
    test_fail_each_allocation(find_twice_loosely, (void *)test_path("cased"), 1);
}
