/* The scene's media (integrators/boundary.h), in kernel C. */
#include "plugins/directory.h"
#include "render/tables.h"

bl_boundary bl_scene_boundary(uint32_t shape_id) {
    return BL_READ(bl_boundary, BOUNDARIES)[bl_id_row(shape_id)];
}
bl_medium bl_scene_first_medium(void) { return BL_READ(bl_boundary, BOUNDARIES)->exterior; }
bool bl_scene_has_media(void) { return bl_scene_facts().has_media; }
bool bl_fitting_extinction(void) {
    return bl_scene_facts().fits_extinction && bl_scene_facts().differentiates;
}
