/* A plugin's file is compiled twice, as a built-in one's is: into IR for its methods, and into a shared
 * library for its table and hooks. What the hooks call is hidden in this library, so in that one each such
 * function is a pointer, which is filled in here. */
#include "base/file.h"
#include "extend/workshop.h"
#include "plugins/object.h"

#include <backlight/extend.h>
#include <dlfcn.h>
#include <string.h>

/* Only their addresses matter, so they are declared apart from their headers. */
#define HOST(name) void address_of_##name(void) __asm__(#name);
#include "host_functions.def"
#undef HOST

static const struct {
    const char *name, *pointer;
    void (*address)(void);
} host_functions[] = {
#define HOST(name) {#name, #name "_pointer", address_of_##name},
#include "host_functions.def"
};

static const char prelude_end[] = "#define _Noreturn\n"
                                  "#include \"plugins/plugin.h\"\n"
                                  "#undef BL_PLUGIN_LINKAGE\n"
                                  "#define BL_PLUGIN_LINKAGE(symbol) bl_plugin bl_the_plugin\n"
                                  "#undef BL_PLUGIN\n"
                                  "#define BL_PLUGIN BL_HOST_PLUGIN\n";

static bl_status write_prelude(const char *path) {
    bl_text text = {0};
    for (size_t i = 0; i < BL_COUNT(host_functions); i++)
        bl_text_printf(&text, "#define %s (*%s)\n", host_functions[i].name, host_functions[i].pointer);
    bl_text_printf(&text, "%s", prelude_end);
    bl_status status = text.status == BL_OK ? bl_file_write(path, text.data, text.size) : text.status;
    bl_text_clear(&text);
    return status;
}

static bl_status open_library(void **out, const bl_workshop *shop, const char *source) {
    bl_path prelude = bl_workshop_path(shop, "prelude.h"), library = bl_workshop_path(shop, "plugin.so");
    BL_TRY(write_prelude(prelude.text));
    BL_TRY(bl_workshop_run(shop, (const char *[]){"--clang", "-std=c17", "-D_GNU_SOURCE", "-O2",
                                                  "-ffp-contract=off", "-w", "-shared", "-fPIC",
                                                  "-Wl,--no-undefined", "-I", shop->folder, "-include",
                                                  prelude.text, source, "-lm", "-o", library.text, NULL}));
    *out = dlopen(library.text, RTLD_NOW | RTLD_LOCAL);
    if (!*out) return bl_fail(BL_IO, "cannot load %s: %s", source, dlerror());
    for (size_t i = 0; i < BL_COUNT(host_functions); i++) {
        void (**pointer)(void) = (void (**)(void))dlsym(*out, host_functions[i].pointer);
        if (pointer) *pointer = host_functions[i].address;
    }
    return BL_OK;
}

/* The library and the IR stay for good, since any object or bake may still point into them. */
static bl_status install(bl_plugin_info *out, void *library, bl_text *ir, const char *path) {
    bl_plugin *plugin = dlsym(library, "bl_the_plugin");
    if (!plugin) return bl_fail(BL_INVALID, "%s has no BL_PLUGIN", path);
    bool colourless = plugin->kind == BL_KIND_shape || plugin->kind == BL_KIND_filter ||
                      plugin->kind == BL_KIND_sampler || plugin->kind == BL_KIND_phase;
    plugin->only_rgb = !plugin->any_colours && !colourless;
    plugin->ir = ir->size ? ir->data : "";
    BL_TRY(bl_plugin_add(plugin));
    *ir = (bl_text){0};
    if (out)
        *out = (bl_plugin_info){bl_kind_name(plugin->kind), plugin->name, plugin->doc, plugin->also,
                                plugin->field_count};
    return BL_OK;
}

bl_status bl_load_plugin(bl_plugin_info *out, const char *path) {
    bl_workshop shop;
    bl_text ir = {0};
    void *library = NULL;
    bl_status status = bl_workshop_open(&shop);
    if (status == BL_OK) status = bl_workshop_import(&ir, &shop, path);
    if (status == BL_OK) status = open_library(&library, &shop, path);
    if (status == BL_OK) status = install(out, library, &ir, path);
    if (status != BL_OK && library) dlclose(library);
    bl_text_clear(&ir);
    bl_workshop_close(&shop);
    return status;
}
