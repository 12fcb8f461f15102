#include "render/driver/shadow_edges.h"

/* A launch numbers its samples in 31 bits. */
enum { MOST_IN_LAUNCH = 1 << 30, TILE_PIXELS = BL_TILE_SIZE * BL_TILE_SIZE };

/* Of the samples, for a family that seemed worth nothing. */
#define LEAST_SHARE 0.0625

/* Up to so many, saving some is not worth a pass. */
enum { FEW_SAMPLES = 1 << 18 };

/* Aimed lines for each sample, at most. */
#define MOST_TRIES 16

/* --- Launches --- */

static bool is_direct(const bl_shadow_work *w) { return w->plan.max_depth == 2; }

bl_chain bl_shadow_launch(bl_shadow_work *w, uint32_t count, bl_span results) {
    uint64_t seed = w->x->film.seed;
    uint32_t cells = w->guide.cells.count;
    w->plan.seed =
        bl_spread_seed(bl_hash((uint32_t)seed, ++w->launches), bl_hash((uint32_t)(seed >> 32), ~w->salt));
    w->plan.count = count, w->plan.cell_count = cells, w->plan.stride = 0;
    return (bl_chain){.tables = {[BL_SHADOW_PLAN] = {&w->plan, sizeof w->plan},
                                 [BL_SHADOW_CELLS] = {w->guide.cells.items, cells * sizeof(bl_cell_of_lines)},
                                 [BL_SHADOW_ENDS] = {w->guide.ends, cells * sizeof(double)},
                                 [BL_SHADOW_BODIES] = w->x->baked->shadow_bodies,
                                 [BL_SHADOW_RESULTS] = results}};
}

/* The kernels of kernels/shadow.h, with `last` for the segments that come through. */
static void add_steps(bl_chain *chain, const bl_shadow_work *w, const char *last, bool differentiates) {
    static const char *const draws[] = {"shadow_draw_free", "shadow_draw_aimed", "shadow_draw_lamp"};
    const char *lights[] = {is_direct(w) ? "shadow_meet" : "shadow_walk", "shadow_meet", "shadow_lamp"};
    const char *joins = is_direct(w) ? "shadow_receive" : "shadow_gather";
    bl_chain_step *step = chain->steps;
    *step++ = (bl_chain_step){draws[w->plan.family], BL_OVER_PATHS, false};
    *step++ = (bl_chain_step){joins, BL_OVER_LIST(BL_SEGMENTS_DRAWN), false};
    if (w->plan.sees_through)
        *step++ = (bl_chain_step){"shadow_see", BL_OVER_LIST(BL_SEGMENTS_JOINED), false};
    *step++ = (bl_chain_step){lights[w->plan.family], BL_OVER_LIST(BL_SEGMENTS_SEEN), false};
    *step = (bl_chain_step){last, BL_OVER_LIST(BL_SEGMENTS_LIT), differentiates};
    for (int list = BL_SEGMENTS_DRAWN; list <= BL_SEGMENTS_LIT; list++)
        if (list != BL_SEGMENTS_JOINED || w->plan.sees_through) chain->list_bytes[list] = BL_SEGMENT_BYTES;
}

void bl_shadow_probe(bl_graze *out, bl_shadow_work *w, uint32_t count) {
    bl_chain chain = bl_shadow_launch(w, count, (bl_span){out, count * sizeof *out});
    add_steps(&chain, w, "shadow_score", false);
    bl_must(bl_extra_fill(w->x, &chain, count));
}

/* Lines are dear, so jobs are short, and more so if there would be too few to keep the threads even. */
static uint64_t most_in_job(uint64_t samples) {
    enum { JOBS = 64, FEWEST = 4 * TILE_PIXELS, MOST = 16 * TILE_PIXELS };
    return BL_MAX(FEWEST, BL_MIN(samples / JOBS, MOST));
}

/* The samples are laid out as a row of tiles. */
static void draw_samples(bl_shadow_work *w) {
    if (!w->guide.cells.count) return;
    uint64_t launches = (w->samples - 1) / MOST_IN_LAUNCH + 1, wanted = (w->samples - 1) / launches + 1;
    uint32_t tiles = (uint32_t)((wanted - 1) / most_in_job(wanted) + 1);
    uint32_t each = (uint32_t)((wanted - 1) / ((uint64_t)tiles * TILE_PIXELS) + 1);
    uint32_t count = tiles * TILE_PIXELS * each;
    const bl_film *film = &w->x->film;
    bl_guide_scale(&w->guide, (double)film->size.x * film->size.y / ((double)count * (double)launches));
    for (uint64_t k = 0; k < launches; k++) {
        bl_extra_pass pass = {
            bl_shadow_launch(w, count, (bl_span){0}), {tiles * BL_TILE_SIZE, BL_TILE_SIZE}, each, 0};
        w->plan.stride = BL_TILE_SIZE * each;
        add_steps(&pass.chain, w, w->plan.family == BL_LINES_LAMP ? "shadow_move_lamp" : "shadow_move", true);
        bl_must(bl_extra_run(w->x, &pass));
    }
}

/* --- The families --- */

typedef struct families {
    bl_shadow_work model, free, aimed, lamp;
    bool shapes_move;
    uint64_t facets; /* the pieces of the meshes that move */
} families;

static void clear_work(bl_shadow_work *w) {
    bl_guide_clear(&w->guide);
    bl_arena_clear(&w->arena);
}

static void survey(families *f) {
    const bl_baked *baked = f->model.x->baked;
    const bl_body *bodies = baked->table.items[BL_HANDLE_BODIES].data;
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        const bl_edged *row = &baked->edged.items[i];
        f->shapes_move |= row->moves;
        f->model.plan.sees_through |=
            f->model.plan.hide_emitters && BL_HAS(bodies[row->placed.body].light.emitter);
        /* A curve has no inside, so only a ray that comes towards an edge can tell that one encloses it. */
        if (row->kinds & BL_EDGE_INTERIOR) f->model.plan.lead = BL_LONGEST_LEAD;
        else if (row->moves) f->facets = BL_MAX(f->facets, row->piece_count);
    }
}

/* The part of the picture that shows a surface. No shadow falls on the rest, which so earns no samples. */
static double covered_part(const bl_shadow_work *model) {
    enum { RAYS = 1024, FEWEST_HITS = RAYS / 16 };
    uint32_t hit[RAYS], hits = 0;
    bl_shadow_work w = *model;
    w.salt = UINT32_MAX;
    bl_chain chain = bl_shadow_launch(&w, RAYS, (bl_span){hit, sizeof hit});
    chain.steps[0].kernel = "shadow_look";
    bl_must(bl_extra_fill(w.x, &chain, RAYS));
    for (int i = 0; i < RAYS; i++) hits += hit[i];
    return (double)BL_MAX(hits, FEWEST_HITS) / RAYS;
}

static void take_share(bl_shadow_work *w, double share) {
    w->samples = (uint64_t)ceil((double)w->samples * (LEAST_SHARE + (1 - 2 * LEAST_SHARE) * share));
}

/* They share the samples by what each is worth. The finer a mesh, the fewer of its aimed lines graze it. */
static void run_free_and_aimed(families *f) {
    f->free = f->model;
    bl_shadow_guide_lines(&f->free);
    if (f->model.plan.aims) {
        double tries = BL_MAX(1, BL_MIN(sqrt((double)f->facets) / 16, MOST_TRIES));
        f->aimed = f->model;
        f->aimed.plan.family = f->aimed.salt = BL_LINES_AIMED;
        f->aimed.samples = (uint64_t)((double)f->model.samples * tries);
        bl_shadow_guide_lines(&f->aimed);
        double aimed = f->aimed.worth / sqrt(tries), total = f->free.worth + aimed;
        double share = total > 0 && isfinite(total) ? aimed / total : 0.5;
        take_share(&f->aimed, share), take_share(&f->free, 1 - share);
        draw_samples(&f->aimed);
    }
    draw_samples(&f->free);
}

/* The lamps share as many samples again. */
static void run_lamp(families *f, uint32_t k) {
    const bl_baked *baked = f->model.x->baked;
    bl_shadow_work *w = &f->lamp;
    *w = f->model;
    w->plan.family = BL_LINES_LAMP, w->salt = BL_LINES_LAMP + k;
    w->plan.lamp = baked->lamps.items[k].emitter, w->plan.lamp_moves = baked->lamps.items[k].moves;
    w->samples = (w->samples - 1) / baked->lamps.count + 1;
    bl_shadow_guide_lamp(w);
    draw_samples(w);
    clear_work(w);
}

static void run_families(void *argument) {
    families *f = argument;
    const bl_extra *x = f->model.x;
    const bl_baked *baked = x->baked;
    survey(f);
    if (f->model.samples > FEW_SAMPLES)
        f->model.samples =
            BL_MAX(FEW_SAMPLES, (uint64_t)((double)f->model.samples * covered_part(&f->model)));
    bool other_lights = baked->table.items[BL_HANDLE_LIGHTS].size / sizeof(bl_light_row) > baked->lamps.count;
    f->model.plan.aims = other_lights && x->projective.guiding != BL_GUIDING_NONE;
    if (f->shapes_move && (other_lights || (baked->lamps.count && !is_direct(&f->model))))
        run_free_and_aimed(f);
    for (uint32_t k = 0; k < baked->lamps.count; k++)
        if (f->shapes_move || baked->lamps.items[k].moves) run_lamp(f, k);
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
    if (!samples || (uint32_t)x->projective.max_depth < 2 || !x->baked->shadow_bodies.size) return BL_OK;
    families f = {.model = {.x = x, .plan = plan_of(x), .samples = bl_area(x->film.sampled) * samples}};
    bl_status status = bl_protect(run_families, &f);
    clear_work(&f.free), clear_work(&f.aimed), clear_work(&f.lamp);
    return status;
}
