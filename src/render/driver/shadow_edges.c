#include "render/driver/shadow_edges.h"

#include "render/scene/geometry.h"

#include <string.h>

/* A launch numbers its samples in 31 bits. */
enum { MOST_IN_LAUNCH = 1 << 30, MOST_OF_PIXEL = 64, TILE_PIXELS = BL_TILE_SIZE * BL_TILE_SIZE };

/* A curve has no inside, so only a ray that comes towards an edge can tell that one encloses it. From this
 * far rounding still keeps the ray clear of the edge. */
#define LEAD 0x1p18F

/* --- Launches --- */

static bool is_direct(const bl_shadow_work *w) { return w->plan.max_depth == 2; }

bl_chain bl_shadow_launch(bl_shadow_work *w, uint32_t count, bl_span results) {
    uint64_t seed = w->x->film.seed;
    uint32_t cells = w->guide.cells.count;
    w->plan.seed = bl_spread_seed(bl_hash((uint32_t)seed, ++w->launches), ~(uint32_t)(seed >> 32));
    w->plan.count = count, w->plan.cell_count = cells, w->plan.stride = 0;
    return (bl_chain){.tables = {[BL_SHADOW_PLAN] = {&w->plan, sizeof w->plan},
                                 [BL_SHADOW_CELLS] = {w->guide.cells.items, cells * sizeof(bl_cell_of_lines)},
                                 [BL_SHADOW_ENDS] = {w->guide.ends, cells * sizeof(double)},
                                 [BL_SHADOW_MOVES] = w->moves,
                                 [BL_SHADOW_RESULTS] = results}};
}

/* The kernels of kernels/shadow.h, with `last` for the segments that come through. */
static void add_steps(bl_chain *chain, const bl_shadow_work *w, const char *last, bool differentiates) {
    static const char *const first[2][2] = {{"shadow_gather", "shadow_gather_lamp"},
                                            {"shadow_receive", "shadow_receive_lamp"}};
    bool walks = !w->from_lamp && !is_direct(w);
    bl_chain_step *step = chain->steps;
    *step++ = (bl_chain_step){first[is_direct(w)][w->from_lamp], BL_OVER_PATHS, false};
    if (walks) *step++ = (bl_chain_step){"shadow_walk", BL_OVER_LIST(BL_SEGMENTS_SEEN), false};
    else
        *step++ = (bl_chain_step){w->from_lamp ? "shadow_lamp" : "shadow_meet",
                                  BL_OVER_LIST(BL_SEGMENTS_SEEN), false};
    *step = (bl_chain_step){last, BL_OVER_LIST(BL_SEGMENTS_LIT), differentiates};
    chain->list_bytes[BL_SEGMENTS_SEEN] = chain->list_bytes[BL_SEGMENTS_LIT] = BL_SEGMENT_BYTES;
}

void bl_shadow_probe(bl_graze *out, bl_shadow_work *w, uint32_t count) {
    memset(out, 0, count * sizeof *out);
    bl_chain chain = bl_shadow_launch(w, count, (bl_span){out, count * sizeof *out});
    add_steps(&chain, w, "shadow_score", false);
    bl_must(bl_extra_fill(w->x, &chain, count));
}

/* The samples are laid out as a row of tiles. */
static void draw_samples(bl_shadow_work *w) {
    uint64_t launches = (w->samples - 1) / MOST_IN_LAUNCH + 1, wanted = (w->samples - 1) / launches + 1;
    uint32_t tiles = (uint32_t)((wanted - 1) / (TILE_PIXELS * MOST_OF_PIXEL) + 1);
    uint32_t each = (uint32_t)((wanted - 1) / ((uint64_t)tiles * TILE_PIXELS) + 1);
    uint32_t count = tiles * TILE_PIXELS * each;
    const bl_film *film = &w->x->film;
    bl_guide_scale(&w->guide, (double)film->size.x * film->size.y / ((double)count * (double)launches));
    for (uint64_t k = 0; k < launches; k++) {
        bl_extra_pass pass = {
            bl_shadow_launch(w, count, (bl_span){0}), {tiles * BL_TILE_SIZE, BL_TILE_SIZE}, each, 0};
        w->plan.stride = BL_TILE_SIZE * each;
        add_steps(&pass.chain, w, w->from_lamp ? "shadow_move_lamp" : "shadow_move", true);
        bl_must(bl_extra_run(w->x, &pass));
    }
}

/* --- The families --- */

static void run_family(bl_shadow_work *w, const bl_lamp *lamp, uint64_t samples) {
    w->from_lamp = lamp != NULL, w->samples = samples;
    w->plan.lamp = lamp ? lamp->emitter : (bl_emitter){0}, w->plan.lamp_moves = lamp && lamp->moves;
    if (lamp) bl_shadow_guide_lamp(w);
    else bl_shadow_guide_lines(w);
    if (w->guide.cells.count) draw_samples(w);
    bl_guide_clear(&w->guide);
    bl_arena_clear(&w->scratch);
}

static bl_span list_moves(bl_arena *arena, const bl_baked *baked) {
    uint32_t count = baked->geometry->body_count, *moves = BL_NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        const bl_edged *row = &baked->edged.items[i];
        moves[row->placed.instance != BL_NONE ? row->placed.instance : row->placed.body] |= row->moves;
    }
    return (bl_span){moves, count * sizeof *moves};
}

/* Each lamp's lines take a share of the samples, and all other lines as many again. */
static void run_families(void *argument) {
    bl_shadow_work *w = argument;
    const bl_baked *baked = w->x->baked;
    uint64_t samples = w->samples;
    bool shapes_move = false;
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        shapes_move |= baked->edged.items[i].moves;
        if (baked->edged.items[i].kinds & BL_EDGE_INTERIOR) w->plan.lead = LEAD;
    }
    w->moves = list_moves(&w->arena, baked);
    bool other_lights = baked->table.items[BL_HANDLE_LIGHTS].size / sizeof(bl_light_row) > baked->lamps.count;
    if (shapes_move && (other_lights || (baked->lamps.count && !is_direct(w)))) run_family(w, NULL, samples);
    for (uint32_t i = 0; i < baked->lamps.count; i++)
        if (shapes_move || baked->lamps.items[i].moves)
            run_family(w, &baked->lamps.items[i], (samples - 1) / baked->lamps.count + 1);
}

static bl_shadow_plan plan_of(const bl_extra *x) {
    static const uint32_t seed_rays[] = {[BL_SEED_BOTH] = BL_SEEDS_BSDF | BL_SEEDS_LIGHT,
                                         [BL_SEED_BSDF] = BL_SEEDS_BSDF,
                                         [BL_SEED_EMITTER] = BL_SEEDS_LIGHT};
    bl_rectangle r = x->film.sampled;
    float width = (float)x->film.size.x, height = (float)x->film.size.y;
    return (bl_shadow_plan){
        .sampler_count = x->film.samples,
        .max_depth = x->projective.max_depth,
        .rr_depth = x->projective.rr_depth,
        .hide_emitters = x->projective.hide_emitters,
        .seed_rays = seed_rays[x->projective.project_seed],
        .lower = {(float)r.x / width, (float)r.y / height},
        .upper = {((float)r.x + (float)r.width) / width, ((float)r.y + (float)r.height) / height}};
}

bl_status bl_shadow_edges_run(const bl_extra *x, uint32_t samples) {
    if (!samples || (uint32_t)x->projective.max_depth < 2) return BL_OK;
    bl_shadow_work w = {.x = x, .plan = plan_of(x), .samples = bl_area(x->film.sampled) * samples};
    bl_status status = bl_protect(run_families, &w);
    bl_guide_clear(&w.guide);
    bl_arena_clear(&w.scratch);
    bl_arena_clear(&w.arena);
    return status;
}
