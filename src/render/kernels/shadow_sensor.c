/* Draws lines that graze shapes, and joins them to the sensor, in kernel C. */
#include "plugins/integrators/path.h"
#include "render/kernels/shadow.h"

/* --- The line --- */

static float fraction(uint32_t bits) { return (float)(int32_t)(bits >> 8) * 0x1p-24f; }

/* The samples are stratified over the cells and along the first number, and the other two follow Roberts's R2
 * lattice, shifted by the seed. */
static bl_cell_of_lines draw_numbers(bl_vec3 *u, uint32_t sample) {
    const bl_shadow_plan *plan = bl_plan();
    double at = ((int32_t)sample + (double)fraction(bl_hash(sample + plan->seed.x, ~plan->seed.y))) /
                (int32_t)plan->count;
    uint32_t k = bl_find_cell(at);
    bl_cell_of_lines cell = BL_SHADOW_READ(bl_cell_of_lines, CELLS)[k];
    double start = bl_cell_start(k);
    bl_vec3 inside = {(float)(at - start) / (float)(BL_SHADOW_READ(double, ENDS)[k] - start),
                      fraction(sample * 0xc13fa9a9U + plan->seed.x),
                      fraction(sample * 0x91e10da5U + plan->seed.y)};
    u->x = bl_min(cell.lower[0] + cell.size[0] * inside.x, 0x1.fffffep-1f);
    u->y = bl_min(cell.lower[1] + cell.size[1] * inside.y, 0x1.fffffep-1f);
    u->z = bl_min(cell.lower[2] + cell.size[2] * inside.z, 0x1.fffffep-1f);
    return cell;
}

/* A lamp's lines have no solid angle, and fill a strip as wide as the piece looks. */
static bl_edge draw_from_lamp(const bl_cell_of_lines *cell, float u) {
    bl_edge edge = bl_scene_draw_piece(cell->of, bl_lamp_viewpoint(), cell->piece, u);
    edge.direction = -edge.direction;
    edge.foreshortening = bl_length(bl_cross(edge.tangent, edge.direction));
    return edge;
}

static bl_segment draw(uint32_t sample, bool from_lamp) {
    bl_segment s = {.sample = sample, .source.body = BL_NONE};
    bl_cell_of_lines cell = draw_numbers(&s.u, sample);
    s.of = cell.of;
    s.edge = from_lamp ? draw_from_lamp(&cell, s.u.x) : bl_scene_draw_edge(s.of, s.u, BL_EDGE_SILHOUETTES);
    s.weight = bl_shadow_wavelengths(sample) * (cell.scale * s.edge.foreshortening / s.edge.pdf);
    return s;
}

static bl_ray ray_to_receiver(const bl_segment *s) {
    bl_ray ray = bl_ray_past(&s->edge, -1);
    if (!(s->edge.pdf > 0)) ray = (bl_ray){0, {0, 0, 1}, 0};
    return ray;
}

static void aim_at_light(bl_segment *s, float clearances) {
    s->lead = bl_min(s->receiver.crossing.t * 0.98f, s->edge.clearance * clearances);
    s->ray = bl_ray_past(&s->edge, 1);
    s->ray.origin -= s->ray.direction * s->lead;
}

/* --- A vertex on the way to the sensor --- */

/* What the surface passes on to `way`, in its frame, of the light along the ray that found it. The BSDF is
 * asked as a path from the sensor would ask it, so neither shading normals nor a BSDF that differs from its
 * adjoint need a correction. */
static bl_spectrum pass_on(const bl_vertex *v, bl_vec3 way) {
    bl_hit hit = v->hit;
    bl_vec3 n = bl_to_local(&hit.frame, hit.n);
    float in = fabsf(bl_dot(n, hit.wi)), out = fabsf(bl_dot(n, way));
    hit.wi = way;
    return bl_bsdf_eval(v->body.bsdf, hit, v->hit.wi).value * (in > 0 ? out / in : 0);
}

static bool is_sampled(bl_vec2 position) {
    const bl_shadow_plan *plan = bl_plan();
    return (position.x >= plan->lower[0]) & (position.x < plan->upper[0]) & (position.y >= plan->lower[1]) &
           (position.y < plan->upper[1]);
}

/* With the sensor in a lamp's place. */
static bl_spectrum sight(bl_vertex *v, bl_vec2 aperture) {
    bl_sighting sighting = bl_sensor_sight(bl_sensor_of(BL_GIVEN), v->hit.p, aperture);
    v->lit.sample = sighting.sample;
    bool hidden = bl_plan()->hide_emitters && bl_glows(v);
    if (!v->found | hidden | !(sighting.sample.pdf > 0) | !is_sampled(sighting.sample.light.uv)) return 0;
    return sighting.weight * pass_on(v, bl_to_local(&v->hit.frame, sighting.sample.light.direction));
}

static float size_of(bl_spectrum s) { return bl_spectrum_sum(bl_spectrum_abs(s)); }

/* --- The first surface is all that the sensor may see --- */

static void receive(uint32_t sample, bool from_lamp) {
    bl_segment s = draw(sample, from_lamp);
    bl_random random = bl_shadow_random(sample, BL_FOR_SENSOR);
    bl_vertex v = bl_unset_vertex();
    bl_find_vertex(&v, ray_to_receiver(&s));
    s.receiver = v.contact;
    s.weight *= sight(&v, bl_next2(&random));
    s.slide = v.lit.sample.light.direction, s.position = v.lit.sample.light.uv, s.depth = 1;
    aim_at_light(&s, bl_plan()->lead);
    bool wanted = v.found & (size_of(s.weight) > 0);
    if (wanted & !bl_scene_occluded(bl_shadow_ray(&v, wanted))) bl_put_segment(BL_SEGMENTS_SEEN, &s);
}

BL_KERNEL_OF_PATH(shadow_receive) { receive(bl_shadow_sample(path), false); }
BL_KERNEL_OF_PATH(shadow_receive_lamp) { receive(bl_shadow_sample(path), true); }

/* --- A walk, of whose vertices one is chosen by how much of it the sensor sees --- */

/* A delta lobe cannot be asked the other way round, so it takes the factor of Veach 1997, section 5.3. */
static bl_bsdf_sample scatter(const bl_vertex *v, bl_vec3 u) {
    bl_hit hit = v->hit;
    hit.lobes.from_light = true;
    bl_bsdf_sample next = bl_bsdf_draw(v->body.bsdf, hit, u);
    bl_vec3 n = bl_to_local(&hit.frame, hit.n);
    float below = bl_dot(n, hit.wi) * next.wo.z;
    if (next.delta) next.weight *= below != 0 ? fabsf(hit.wi.z * bl_dot(n, next.wo) / below) : 0;
    else next.weight = pass_on(v, next.wo) * (1 / next.pdf);
    return next;
}

/* The ray that a delta lobe gives is not glued to what it meets, so what the edge hides counts against what
 * it shows. Half the samples look at each. */
static void choose_side(bl_segment *s, float u) {
    s->weight *= u < 0.5f ? 2.0f : -2.0f;
    if (u < 0.5f) return;
    aim_at_light(s, 0x1p18f);
    s->ray.origin -= s->edge.n * (2 * s->edge.clearance);
    s->lead = 0;
}

typedef struct reservoir {
    bl_spectrum value;
    bl_vec2 position;
    bl_vec3 direction;
    uint32_t depth;
    float total;
} reservoir;

static void offer(reservoir *r, const bl_vertex *v, bl_spectrum value, uint32_t depth, float u) {
    float total = r->total + size_of(value);
    if (u * total >= r->total)
        *r = (reservoir){value, v->lit.sample.light.uv, v->lit.sample.light.direction, depth, 0};
    r->total = total;
}

/* How the walk left its first two vertices, which decides how the receiver moves. */
typedef struct outset {
    bl_vec3 direction;
    bool first_delta, second_delta;
} outset;

static void finish_walk(bl_segment *s, const reservoir *r, const outset *o, float u) {
    s->weight *= r->value * (r->total / size_of(r->value));
    s->position = r->position, s->depth = r->depth;
    s->slide = r->depth == 1 ? r->direction : r->depth > 2 && o->second_delta ? o->direction : (bl_vec3)0;
    s->mirrored = (r->depth > 1) & o->first_delta;
    aim_at_light(s, bl_plan()->lead);
    if (s->mirrored) choose_side(s, u);
    if (r->total > 0) bl_put_segment(BL_SEGMENTS_SEEN, s);
}

static void gather(uint32_t sample, bool from_lamp) {
    bl_segment s = draw(sample, from_lamp);
    bl_path path = bl_path_begin(ray_to_receiver(&s), bl_shadow_random(sample, BL_FOR_SENSOR));
    float side = bl_next(&path.random);
    reservoir r = {0};
    outset o = {0};
    for (bool alive = true; alive;) {
        bl_vertex v = bl_unset_vertex();
        bl_find_vertex(&v, path.ray);
        uint32_t depth = path.depth + 1;
        bl_spectrum seen = path.throughput * sight(&v, bl_next2(&path.random));
        bl_vec3 u = bl_next3(&path.random);
        bl_vec2 chances = bl_next2(&path.random);
        bl_bsdf_sample next = {0};
        if (v.found & (depth + 1 < (uint32_t)bl_plan()->max_depth)) next = scatter(&v, u);
        path.ray = bl_ray_from(&v, bl_to_world(&v.hit.frame, next.wo));
        if (depth == 1) s.receiver = v.contact, o = (outset){path.ray.direction, next.delta, false};
        if (depth == 2) o.second_delta = next.delta;
        /* No path from the sensor finds a lamp by a delta lobe. Importance is not scaled by refraction. */
        next.eta = 1;
        alive = bl_survives(&path, &next, bl_plan()->rr_depth, chances.x) & !(from_lamp & o.first_delta);
        bool wanted = v.found & (size_of(seen) > 0);
        if (wanted & !bl_scene_occluded(bl_shadow_ray(&v, wanted))) offer(&r, &v, seen, depth, chances.y);
    }
    finish_walk(&s, &r, &o, side);
}

BL_KERNEL_OF_PATH(shadow_gather) { gather(bl_shadow_sample(path), false); }
BL_KERNEL_OF_PATH(shadow_gather_lamp) { gather(bl_shadow_sample(path), true); }
