/* A scene's emitters, taken together. */
#include "plugins/alias.h"
#include "render/entries/emitter.h"
#include "render/tables.h"

bl_light_choice light_of(uint32_t id) BL_NAMED("scene.light_of");

typedef struct chosen {
    bl_light_choice light;
    float rest; /* of the random number, again uniform */
} chosen;

/* Mitsuba's methods have no second number to spare for the alias table's toss. */
static chosen choose(float u) {
    if (bl_scene_facts().light_count < 2) return (chosen){bl_scene_choose_light(0), u};
    const bl_light_row *rows = BL_READ(bl_light_row, LIGHTS);
    bl_cell cell = bl_pick_cell((bl_vec2){u, 0}, (bl_uint2){bl_size(rows, sizeof *rows), 1});
    bl_light_row row = rows[cell.x];
    float toss = bl_min(cell.rest.x, 0x1.fffffep-1f);
    return (chosen){toss < row.share ? row.own : row.alias, bl_after_toss(toss, row.share)};
}

typedef struct chosen_light {
    bl_weighted_light light;
    uint32_t id;
} chosen_light;

BL_ENTRY(chosen_light, sample_direction, bl_vec3 from, bl_vec2 u) {
    chosen c = choose(u.x);
    bl_illumination lit = bl_emitter_illuminate(c.light.emitter, from, (bl_vec2){c.rest, u.y});
    return (chosen_light){bl_weigh_light(lit, from, c.light.chance), c.light.id};
}

BL_ENTRY(float, pdf_direction, uint32_t id, bl_vec3 from, bl_light light) {
    bl_light_choice choice = light_of(id);
    return bl_emitter_meet(choice.emitter, from, light).pdf * choice.chance;
}

typedef struct chosen_ray {
    bl_emitted_ray emitted;
    uint32_t id;
} chosen_ray;

BL_ENTRY(chosen_ray, sample_ray, float u, bl_vec2 u_position, bl_vec2 u_direction) {
    bl_light_choice light = choose(u).light;
    return (chosen_ray){bl_weigh_ray(bl_emitter_emit(light.emitter, u_position, u_direction), light.chance),
                        light.id};
}

BL_ENTRY(float, chance, uint32_t index) {
    const bl_light_row *rows = BL_READ(bl_light_row, LIGHTS);
    return index < bl_size(rows, sizeof *rows) ? rows[index].own.chance : 0;
}

typedef struct chosen_index {
    uint32_t index;
    float weight, rest;
} chosen_index;

/* The index rises with `u`, as in Mitsuba, so this walks the list. */
BL_ENTRY(chosen_index, sample_index, float u) {
    const bl_light_row *rows = BL_READ(bl_light_row, LIGHTS);
    chosen_index found = {BL_NONE, 0, u};
    double below = 0;
    for (uint32_t k = 0; k < bl_size(rows, sizeof *rows); k++) {
        float chance = rows[k].own.chance, rest = u - (float)below;
        if ((rest >= 0) & (chance > 0)) found = (chosen_index){k, 1 / chance, rest / chance};
        below += chance;
    }
    return found;
}
