/* The media's part of a bake. Only an integrator that enters media has one, so no other pays for them. */
#include "plugins/directory.h"
#include "render/bake/baker.h"
#include "render/scene/geometry.h"

#include <string.h>

static bool enters_media(const bl_baker *k) {
    for (uint32_t i = 0; i < k->classified.count; i++) {
        const bl_object *object = k->classified.items[i]->object;
        if (object->plugin->kind == BL_KIND_integrator && object->flags & BL_INTEGRATOR_ENTERS_MEDIA)
            return true;
    }
    return false;
}

static const bl_object *medium_of_sensor(const bl_baker *k) {
    const bl_object *sensor = k->recipe->given[BL_KIND_sensor];
    return sensor ? sensor->attached[BL_KIND_medium] : NULL;
}

static bool has_media(const bl_baker *k) {
    const bl_geometry *geometry = k->recipe->scene->geometry;
    for (uint32_t i = 0; i < geometry->body_count; i++)
        if (geometry->bodies[i]->attached[BL_INTERIOR] || geometry->bodies[i]->attached[BL_EXTERIOR])
            return true;
    return medium_of_sensor(k);
}

/* Once for each scene. */
static void warn_of_ignoring(const bl_baker *k) {
    const bl_object *integrator = k->recipe->given[BL_KIND_integrator];
    if (!integrator || integrator->flags & BL_INTEGRATOR_GATHERS) return;
    if (atomic_exchange(&((bl_scene *)k->recipe->scene)->ignored_media, true) || !has_media(k)) return;
    bl_log(BL_LOG_WARNING, "the integrator \"%s\" ignores the scene's media; \"volpath\" renders them",
           integrator->plugin->name);
}

void bl_add_media(bl_baker *k) {
    if (!k->recipe->scene) return;
    if (!enters_media(k)) {
        warn_of_ignoring(k);
        return;
    }
    const bl_geometry *geometry = k->recipe->scene->geometry;
    bl_add_root(k, medium_of_sensor(k));
    for (uint32_t i = 0; i < geometry->body_count; i++) {
        bl_add_root(k, geometry->bodies[i]->attached[BL_INTERIOR]);
        bl_add_root(k, geometry->bodies[i]->attached[BL_EXTERIOR]);
    }
}

static bool steers_extinction(const bl_slot *slot) {
    if (slot->child->plugin->kind == BL_KIND_phase) return slot->child->flags & BL_PHASE_MICROFLAKE;
    return strcmp(slot->field->name, "albedo") != 0;
}

static bool fits_extinction(bl_baker *k, const bl_object *object) {
    const bl_member *member = bl_member_of(k, object);
    for (uint32_t f = 0; f < member->acting->plugin->field_count; f++) {
        const bl_slot *slot = &member->acting->slots[f];
        if (member->inputs && member->inputs[f]) return true;
        if (slot->child && steers_extinction(slot) && fits_extinction(k, slot->child)) return true;
    }
    return false;
}

void bl_write_boundaries(bl_baker *k) {
    if (!k->recipe->scene || !enters_media(k)) return;
    const bl_geometry *geometry = k->recipe->scene->geometry;
    uint32_t last =
        0; /* the rows are those of the shapes' ids, and row 0, which no id has, is the sensor's */
    for (uint32_t i = 0; i < geometry->body_count; i++)
        last = BL_MAX(last, bl_id_row(geometry->bodies[i]->id));
    bl_boundary *rows = bl_baker_add_table(k, BL_HANDLE_BOUNDARIES, last + 1, sizeof *rows);
    rows[0].exterior = BL_REFER(medium, k, medium_of_sensor(k));
    for (uint32_t i = 0; i < geometry->body_count; i++) {
        bl_object *const *has = geometry->bodies[i]->attached;
        rows[bl_id_row(geometry->bodies[i]->id)] =
            (bl_boundary){BL_REFER(medium, k, has[BL_INTERIOR]), BL_REFER(medium, k, has[BL_EXTERIOR]),
                          has[BL_KIND_bsdf] && has[BL_KIND_bsdf]->flags & BL_LOBE_NULL};
    }
    for (uint32_t i = 0; i < k->roots.count; i++) {
        const bl_object *root = k->roots.items[i]->object;
        if (root->plugin->kind != BL_KIND_medium) continue;
        k->out->facts.has_media = true;
        k->out->facts.fits_extinction |= fits_extinction(k, root);
    }
}
