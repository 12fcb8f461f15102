/* Scenes that load. */
#include "files.h"

#include "formats/xml.h"

static bl_document *read_scene(const char *text, const char *define) {
    bl_document *document = NULL;
    bl_xml_options options = {.defines = &define, .define_count = define != NULL};
    CHECK_OK(bl_xml_read(&document, test_write("scene.xml", text), &options));
    return document;
}

static const bl_property *get(const bl_node *node, const char *name, bl_property_kind kind) {
    const bl_property *p = bl_node_find(node, name);
    if (!p || p->kind != kind) FAIL("there is no %s \"%s\"", bl_property_kind_name(kind), name);
    return p;
}

static bl_node *child(const bl_node *node, const char *name) {
    return get(node, name, BL_PROPERTY_NODE)->node;
}

static void check_triple(const double got[3], float x, float y, float z) {
    CHECK_FLOATS(((float[]){got[0], got[1], got[2]}), x, y, z);
}

TEST(a_comment_may_hold_anything) {
    bl_document *document = read_scene("<scene version='3.0.0'><!-- ---- caf\xe9\n<!-- <bsdf/> ---->\n"
                                       "<!----><shape type='a' name='first'/><!-- --></scene>",
                                       NULL);
    CHECK(document->root->properties.count == 1 && child(document->root, "first")->place.line == 3);
    bl_document_free(document);
}

static const char everything[] =
    "\n<?xml version='1.0'?>\n"
    "<scene version='3.0.0'><default name='n' value='1'/><default name='n2' value='7'/>\n"
    "<shape type='ply' id='ball'>\n"
    "  <integer name='count' value='$n2$n'/><float name='size' value=' 0.1 '/>\n"
    "  <boolean name='flag' value='True'/><string name='text' value='\\$5 &lt;&quot;é&#10;'/>\n"
    "  <point name='centre' x='1' y='2' z='3'/><rgb name='grey' value='.5'/>\n"
    "  <spectrum name='flat' value='2'/><spectrum name='listed' value='400:1, 500:0.5'/>\n"
    "  <spectrum name='filed' filename='gold.spd'/><string name='filename' value='gold.spd'/>\n"
    "  <transform name='to_world'><scale value='2'/><rotate z='1' angle='90'/><translate x='1'/></transform>\n"
    "  <ref id='red'/><ref name='again' id='paint'/>\n"
    "</shape>\n"
    "<path value='parts'/><include filename='paint.xml'/><alias id='paint' as='red'/></scene>";

static void write_parts(void) {
    CHECK_OK(bl_make_folders(test_path("parts")));
    test_write("parts/paint.xml", "<scene version='3.0.0'>\n<bsdf type='diffuse' id='paint'/></scene>");
    test_write("gold.spd", "# nm\n300 1.5\r\n\n310 2 # more\n");
}

static void check_everything(const bl_document *document) {
    const bl_node *shape = child(document->root, "_arg_0"), *paint = child(document->root, "_arg_1");
    CHECK(shape->tag == BL_TAG_SHAPE && !strcmp(shape->type, "ply") && !strcmp(shape->id, "ball"));
    CHECK(get(shape, "count", BL_PROPERTY_INTEGER)->integer == 73);
    CHECK(get(shape, "size", BL_PROPERTY_FLOAT)->number == 0.1);
    CHECK(get(shape, "flag", BL_PROPERTY_BOOLEAN)->boolean);
    CHECK(!strcmp(get(shape, "text", BL_PROPERTY_STRING)->string, "$5 <\"é\n"));
    check_triple(get(shape, "centre", BL_PROPERTY_VECTOR)->vector, 1, 2, 3);
    check_triple(get(shape, "grey", BL_PROPERTY_RGB)->vector, 0.5F, 0.5F, 0.5F);
    bl_spectrum_samples s = get(shape, "flat", BL_PROPERTY_SPECTRUM)->spectrum;
    CHECK(!s.wavelengths && s.values[0] == 2);
    s = get(shape, "listed", BL_PROPERTY_SPECTRUM)->spectrum;
    CHECK(s.count == 2 && s.wavelengths[1] == 500 && s.values[1] == 0.5);
    s = get(shape, "filed", BL_PROPERTY_SPECTRUM)->spectrum;
    CHECK(s.count == 2 && s.wavelengths[1] == 310 && s.values[0] == 1.5);
    double point[3] = {1, 0, 1};
    bl_matrix_point(point, &get(shape, "to_world", BL_PROPERTY_TRANSFORM)->transform, point);
    check_triple(point, 1, 2, 2);
    CHECK(child(shape, "_arg_0") == paint && child(shape, "again") == paint && paint->tag == BL_TAG_BSDF);
}

TEST(every_kind_of_property_is_read_with_its_place) {
    write_parts();
    bl_document *document = read_scene(everything, "n=3");
    check_everything(document);
    bl_place grey = bl_node_find(child(document->root, "_arg_0"), "grey")->place;
    bl_place paint = child(document->root, "_arg_1")->place;
    CHECK(strstr(grey.file, "/scene.xml") && grey.line == 7);
    CHECK(strstr(paint.file, "/parts/paint.xml") && paint.line == 2);
    bl_document_free(document);
}

TEST(a_written_copy_loads_from_another_folder) {
    write_parts();
    bl_document *document = read_scene(everything, "n=3"), *copy = NULL;
    CHECK_OK(bl_document_copy(&copy, document));
    bl_document_free(document);
    CHECK_OK(bl_xml_write(copy, test_path("parts/saved.xml")));
    bl_property nan = {.name = "bad", .kind = BL_PROPERTY_FLOAT, .number = NAN};
    CHECK_OK(bl_node_add(copy, copy->root, &nan));
    CHECK_FAILS(bl_xml_write(copy, test_path("parts/saved.xml")), BL_INVALID, "not a number");
    bl_document_free(copy);

    CHECK_OK(bl_xml_read(&document, test_path("parts/saved.xml"), NULL));
    check_everything(document);
    const char *file = get(child(document->root, "_arg_0"), "filename", BL_PROPERTY_STRING)->string;
    CHECK(file[0] == '/' && strstr(file, "/gold.spd"));
    bl_document_free(document);
}

static bl_status read_and_write(void *user) {
    (void)user;
    bl_document *document = NULL;
    BL_TRY(bl_xml_read(&document, test_path("scene.xml"), NULL));
    bl_status status = bl_xml_write(document, test_path("saved.xml"));
    bl_document_free(document);
    return status;
}

TEST(xml_survives_failed_allocations) {
    write_parts();
    test_write("scene.xml", everything);
    test_fail_each_allocation(read_and_write, NULL, 1);
}

TEST(other_encodings_become_utf8) {
    static const char latin[] = "<?xml version='1.0' encoding='ISO-8859-1'?><bsdf version='3' type='\xe9'/>";
    bl_text wide = {0};
    PUT(&wide, uint16_t, 0xfeff);
    for (const char *c = strstr(latin, "<bsdf"); *c; c++) PUT(&wide, uint16_t, (uint8_t)*c);
    const char *paths[] = {test_write("latin.xml", latin), write_and_clear("wide.xml", &wide),
                           test_write("marked.xml", "\xef\xbb\xbf<bsdf version='3' type='é'/>")};
    for (size_t i = 0; i < BL_COUNT(paths); i++) {
        bl_document *document = NULL;
        CHECK_OK(bl_xml_read(&document, paths[i], NULL));
        CHECK(!strcmp(document->root->type, "é"));
        bl_document_free(document);
    }
}

TEST(old_scenes_are_upgraded) {
    take_warnings();
    bl_document *document = read_scene(
        "<scene version='0.6.0'><film type='ldrfilm'><boolean name='banner' value='true'/></film>"
        "<bsdf type='plastic'><float name='intIOR' value='2'/><spectrum name='diffuseReflectance' value='1 2 3'/>"
        "<texture type='bitmap' name='t'><float name='uscale' value='4'/></texture></bsdf></scene>",
        NULL);
    const bl_node *film = child(document->root, "_arg_0"), *bsdf = child(document->root, "_arg_1");
    CHECK(!strcmp(film->type, "hdrfilm") && !film->properties.count);
    CHECK(strstr(take_warnings(), "scene.xml:1: \"banner\" has no effect"));
    CHECK(get(bsdf, "int_ior", BL_PROPERTY_FLOAT)->number == 2);
    check_triple(get(bsdf, "diffuse_reflectance", BL_PROPERTY_RGB)->vector, 1, 2, 3);
    CHECK(get(child(bsdf, "t"), "to_uv", BL_PROPERTY_TRANSFORM)->transform.m[0][0] == 4);
    bl_document_free(document);
}

TEST(a_long_axis_distorts_as_in_mitsuba_with_a_warning) {
    take_warnings();
    bl_document *document = read_scene("<shape version='3' type='cube'><transform name='t'>\n"
                                       "<rotate z='2' angle='90'/></transform></shape>",
                                       NULL);
    double point[3] = {1, 0, 1};
    bl_matrix_point(point, &get(document->root, "t", BL_PROPERTY_TRANSFORM)->transform, point);
    check_triple(point, 0, 2, 4);
    CHECK(strstr(take_warnings(), "scene.xml:2: the axis of <rotate> is not of length 1"));
    bl_document_free(document);
}
