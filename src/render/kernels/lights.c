/* The scene's lights by their ids, in kernel C. */
#include "plugins/directory.h"
#include "render/tables.h"

/* The chances follow the setting, by the rows of the ids. */
bl_light_choice light_of(uint32_t id) BL_NAMED("scene.light_of");
bl_light_choice light_of(uint32_t id) {
    const float *chances = (const float *)(BL_READ(bl_setting, SETTING) + 1);
    bl_emitter emitter = bl_emitter_of(id);
    bool listed = BL_HAS(emitter) && bl_id_row(id) < bl_size(chances, sizeof *chances);
    return (bl_light_choice){emitter, listed ? chances[bl_id_row(id)] : 0, id};
}
