/* Finding a plugin by its name. */
#include "plugins/factory.h"

#include "base/text.h"

#include <string.h>

/* The build lists the files of the plugins' folders. */
#define PLUGIN(kind, name) extern const bl_plugin bl_##kind##_##name##_plugin;
#include "plugins.def"
#undef PLUGIN

enum { MOST_PLUGINS = 1024 };

/* The built-in ones, those that were added, and then NULL. */
static const bl_plugin *plugins[MOST_PLUGINS + 1] = {
#define PLUGIN(kind, name) &bl_##kind##_##name##_plugin,
#include "plugins.def"
    NULL};
static size_t added_count;

const bl_plugin *bl_plugin_at(size_t index) { return index < MOST_PLUGINS ? plugins[index] : NULL; }

bl_status bl_plugin_add(const bl_plugin *plugin) {
    size_t place = 0;
    while (plugins[place] && strcmp(plugins[place]->name, plugin->name) != 0) place++;
    if (place == MOST_PLUGINS)
        return bl_fail(BL_UNSUPPORTED, "there can be at most %d plugins", MOST_PLUGINS);
    if (plugins[place] && bl_plugin_at(place + added_count))
        return bl_fail(BL_INVALID, "the name \"%s\" is that of a built-in plugin", plugin->name);
    added_count += !plugins[place];
    plugins[place] = plugin;
    return BL_OK;
}

/* `others` are Mitsuba's plugins that are not here, each between spaces. */
static const struct {
    const char *name;
    bl_tag tag;
    const char *others;
} kinds[BL_KIND_COUNT] = {
    [BL_KIND_texture] = {"texture", BL_TAG_TEXTURE, " "},
    [BL_KIND_volume] = {"volume", BL_TAG_VOLUME, " "},
    [BL_KIND_bsdf] = {"bsdf", BL_TAG_BSDF, " hair measured measured_polarized "},
    [BL_KIND_emitter] = {"emitter", BL_TAG_EMITTER, " sunsky timed_sunsky "},
    [BL_KIND_shape] = {"shape", BL_TAG_SHAPE, " blender ellipsoids ellipsoidsmesh merge "},
    [BL_KIND_sensor] = {"sensor", BL_TAG_SENSOR, " "},
    [BL_KIND_filter] = {"filter", BL_TAG_RFILTER, " "},
    [BL_KIND_integrator] = {"integrator", BL_TAG_INTEGRATOR, " volprim_rf_basic "},
    [BL_KIND_film] = {"film", BL_TAG_FILM, " "},
    [BL_KIND_sampler] = {"sampler", BL_TAG_SAMPLER, " "},
    [BL_KIND_medium] = {"medium", BL_TAG_MEDIUM, " "},
    [BL_KIND_phase] = {"phase", BL_TAG_PHASE, " "},
};

const char *bl_kind_name(bl_kind kind) { return kinds[kind].name; }

const char *bl_attachment_name(int attachment) {
    if (attachment < BL_KIND_COUNT) return bl_kind_name(attachment);
    return attachment == BL_INTERIOR ? "interior_medium" : "exterior_medium";
}

bl_tag bl_kind_tag(bl_kind kind) { return kinds[kind].tag; }

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; at[1]; at = strchr(at + 1, ' '))
        if (strcspn(at + 1, " ") == length && !strncmp(at + 1, word, length)) return true;
    return false;
}

const bl_plugin *bl_plugin_find(bl_tag tag, const char *type, bl_place place) {
    for (const bl_plugin *const *p = plugins; *p; p++)
        if (kinds[(*p)->kind].tag == tag && !strcmp((*p)->name, type)) return *p;

    if (tag == BL_TAG_SHAPE && !strcmp(type, "merge"))
        bl_throw_at(BL_UNSUPPORTED, place, "the shape \"merge\" is supported only directly within a scene");
    bl_nearest nearest = {.typed = type};
    bool elsewhere = false;
    for (const bl_plugin *const *p = plugins; *p; p++) {
        if (kinds[(*p)->kind].tag != tag) continue;
        bl_nearest_offer(&nearest, (*p)->name);
        elsewhere = has_word(kinds[(*p)->kind].others, type);
    }
    if (!nearest.best)
        bl_throw_at(BL_UNSUPPORTED, place, "the %s \"%s\" is not supported, nor is any other %s",
                    bl_tag_name(tag), type, bl_tag_name(tag));
    if (elsewhere)
        bl_throw_at(BL_UNSUPPORTED, place, "the %s \"%s\" is not supported; the nearest that is, is \"%s\"",
                    bl_tag_name(tag), type, nearest.best);
    bl_throw_at(BL_INVALID, place, "unknown %s \"%s\"; the nearest is \"%s\"", bl_tag_name(tag), type,
                nearest.best);
}

bl_tag bl_tag_of_type(const char *type, bl_place place) {
    bl_nearest nearest = {.typed = type};
    for (const bl_plugin *const *p = plugins; *p; p++) {
        if (!strcmp((*p)->name, type)) return kinds[(*p)->kind].tag;
        bl_nearest_offer(&nearest, (*p)->name);
    }
    for (int kind = 0; kind < BL_KIND_COUNT; kind++)
        if (has_word(kinds[kind].others, type)) return kinds[kind].tag;
    if (!strcmp(type, "scene")) return BL_TAG_SCENE;
    bl_throw_at(BL_INVALID, place, "unknown plugin \"%s\"; the nearest is \"%s\"", type, nearest.best);
}

bl_kind bl_kind_named(const char *name) {
    for (int kind = 0; kind < BL_KIND_COUNT; kind++)
        if (!strcmp(name, kinds[kind].name) || !strcmp(name, bl_tag_name(kinds[kind].tag))) return kind;
    bl_throw(BL_INVALID, "there is no kind of object called \"%s\"", name);
}
