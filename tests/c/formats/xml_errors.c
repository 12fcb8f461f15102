/* Scenes that must not load. */
#include "files.h"

#include "formats/xml.h"

static bl_status try_with(const char *path, const char *define) {
    bl_document *document = NULL;
    bl_status status =
        bl_xml_read(&document, path, &(bl_xml_options){.defines = &define, .define_count = define != NULL});
    CHECK(!document == (status != BL_OK));
    bl_document_free(document);
    return status;
}

static bl_status try_xml(const char *path) { return try_with(path, NULL); }

static const char *with_third_line(const char *line) {
    bl_text text = {0};
    bl_text_printf(
        &text,
        "<scene version='3.0.0'>\n<default name='spp' value='1'/><bsdf type='a' id='red'/>\n%s</scene>",
        line);
    return write_and_clear("bad.xml", &text);
}

TEST(bad_scenes_name_line_and_cause) {
    static const char *const cases[][2] = {
        {"<float name='radius' value='big'/>", "radius is \"big\", which is not a number"},
        {"<integer name='n' value='1.5'/>", "not an integer"},
        {"<boolean name='b' value='yes'/>", "\"yes\", which is not \"true\" or \"false\""},
        {"<rgb name='c' value='1, 2'/>", "has 2 numbers, not 1 or 3"},
        {"<rgb name='c' value='1 nan 2'/>", "\"nan\" is not a finite number"},
        {"<point name='p' x='1' y='2'/>", "needs the attribute \"z\""},
        {"<spectrum name='s' value='500:1 400:1'/>", "400 is not above"},
        {"<float name='a' value='1'/><float name='a' value='2'/>", "\"a\" is given twice"},
        {"<float name='a' valeu='1'/>", "unknown attribute \"valeu\"; did you mean \"value\"?"},
        {"<shap type='cube'/>", "unknown element \"shap\"; did you mean \"shape\"?"},
        {"<shape/>", "needs the attribute \"type\""},
        {"<shape type='a'><ref id='rde'/></shape>", "unknown id \"rde\"; did you mean \"red\"?"},
        {"<shape type='a' id='red'/>", "\"red\" is already used at"},
        {"<bsdf type='a' id='loop'><ref id='loop'/></bsdf>", "circular reference"},
        {"<integer name='n' value='$sp'/>", "unknown parameter \"$sp\"; did you mean \"$spp\"?"},
        {"<scale value='2'/>", "belongs inside a <transform>"},
        {"<transform name='t'><rotate angle='9'/></transform>", "axis of <rotate> is zero"},
        {"<transform name='t'><matrix value='1 2 3'/></transform>", "not 9 or 16"},
        {"<transform name='t'><lookat origin='0 0 0' target='0 0 0'/></transform>", "target at its origin"},
        {"<include filename='bad.xml'/>", "includes itself"},
        {"<shape type='cube'>", "<shape> on line 3 is not closed"},
        {"<shape type=cube/>", "malformed XML"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        CHECK_FAILS(try_xml(with_third_line(cases[i][0])), BL_INVALID, cases[i][1]);
        CHECK(strstr(bl_last_error(), "bad.xml:3: "));
    }
    CHECK_FAILS(try_xml(with_third_line("<include filename='absent.xml'/>")), BL_IO,
                "bad.xml:3: cannot find \"absent.xml\"");
    CHECK_FAILS(try_xml(test_write("bad.xml", "<scene/>")), BL_INVALID,
                "bad.xml:1: <scene> needs the attribute \"version\"");
    CHECK_FAILS(try_xml(test_path("absent.xml")), BL_IO, "absent.xml");
}

TEST(a_definition_that_changes_nothing_is_refused) {
    const char *path = with_third_line("<integer name='n' value='$spp'/>");
    CHECK_FAILS(try_with(path, "sp=4"), BL_INVALID, "unknown parameter \"sp\"; did you mean \"spp\"?");
    CHECK_FAILS(try_with(path, "spp"), BL_INVALID, "name=value");
}

TEST(small_scenes_cannot_grow_without_bound) {
    bl_text text = {0};
    for (int i = 0; i < 1000; i++) bl_text_printf(&text, "<bsdf type='a'>");
    CHECK_FAILS(try_xml(with_third_line(text.data)), BL_INVALID, "bad.xml:3: elements are nested more than");
    text.size = 0;
    for (int i = 0; i < 1000; i++)
        bl_text_printf(&text, "<bsdf type='a' id='%d'><ref id='%d'/></bsdf>", i, i + 1);
    bl_text_printf(&text, "<bsdf type='a' id='1000'/>");
    CHECK_FAILS(try_xml(with_third_line(text.data)), BL_INVALID,
                "bad.xml:3: objects are nested more than 64");
    text.size = 0;
    bl_text_printf(&text, "<default name='a0' value='x'/>");
    for (int i = 0; i < 60; i++) bl_text_printf(&text, "<default name='a%d' value='$a%d$a%d'/>", i + 1, i, i);
    CHECK_FAILS(try_xml(with_third_line(text.data)), BL_INVALID, "longer than 1 MiB");
    text.size = 0;
    for (int i = 0; i < 5000; i++) bl_text_printf(&text, "<default name='a%d' value='x'/>", i);
    CHECK_FAILS(try_xml(with_third_line(text.data)), BL_INVALID, "bad.xml:3: a scene can have at most 4096");
    bl_text_clear(&text);
    CHECK_FAILS(try_xml(test_write("bad.xml", "<!DOCTYPE scene [<!ENTITY a 'b'>]><scene version='3'/>")),
                BL_UNSUPPORTED, "bad.xml:1: DTDs and entities");
}

TEST(xml_survives_damage) {
    check_robust(
        try_xml,
        with_third_line("<shape type='a'><ref id='red'/><spectrum name='s' value='1:2 3:$spp'/>"
                        "<transform name='t'><lookat origin='0 0 0' target='1 2 3'/></transform></shape>"),
        0);
}
