/* Draws the lines that graze shapes, in kernel C: a kernel for each family. */
#include "render/kernels/shadow.h"

static float fraction(uint32_t bits) { return (float)(int32_t)(bits >> 8) * 0x1p-24f; }
static float below_one(float u) { return bl_min(u, 0x1.fffffep-1f); }

typedef struct numbers {
    uint32_t sample;
    bl_cell_of_lines cell;
    bl_vec3 u;
    double x; /* the first of those, with the digits that choosing among many pieces takes */
} numbers;

/* The samples are stratified over the cells and along the first number, and the other two follow Roberts's R2
 * lattice, shifted by the seed. In a derivative a launch is a row of tiles, whose paths each count from 0. */
static numbers draw_numbers(int32_t path) {
    const bl_shadow_plan *plan = bl_plan();
    uint32_t sample = (uint32_t)path + (uint32_t)bl_this_job()->x * plan->stride;
    double at = ((int32_t)sample + (double)fraction(bl_hash(sample + plan->seed.x, ~plan->seed.y))) /
                (int32_t)plan->count;
    uint32_t k = bl_find_cell(at);
    bl_cell_of_lines cell = BL_SHADOW_READ(bl_cell_of_lines, CELLS)[k];
    double start = bl_cell_start(k);
    double x = cell.lower[0] + cell.size[0] * (at - start) / (BL_SHADOW_READ(double, ENDS)[k] - start);
    bl_vec3 u = {below_one((float)x),
                 below_one(cell.lower[1] + cell.size[1] * fraction(sample * 0xc13fa9a9U + plan->seed.x)),
                 below_one(cell.lower[2] + cell.size[2] * fraction(sample * 0x91e10da5U + plan->seed.y))};
    return (numbers){sample, cell, u, x};
}

static void put(const numbers *n, const bl_edge *edge, float factor, uint32_t aim, float range) {
    bl_segment s = {
        .sample = n->sample, .of = n->cell.of, .edge = *edge, .u = n->u, .aim = aim, .range = range};
    s.weight = bl_shadow_wavelengths(n->sample) * (factor * n->cell.scale * edge->foreshortening / edge->pdf);
    if ((edge->pdf > 0) & (factor > 0)) bl_put_segment(BL_SEGMENTS_DRAWN, &s);
}

BL_KERNEL_OF_PATH(shadow_draw_free) {
    numbers n = draw_numbers(path);
    bl_edge edge = bl_scene_draw_edge(n.cell.of, n.u, BL_EDGE_SILHOUETTES);
    put(&n, &edge, 1, 0, 0);
}

/* The lines through one point fill a strip as wide as the piece looks from there. */
static bl_edge draw_towards(bl_placed of, bl_viewpoint to, uint32_t piece, float u) {
    bl_edge edge = bl_scene_draw_piece(of, to, piece, u);
    edge.direction = -edge.direction;
    edge.foreshortening = bl_length(bl_cross(edge.tangent, edge.direction));
    edge.pdf = edge.kind & (BL_EDGE_CREASE | BL_EDGE_ONLY_AWAY) ? 0 : edge.pdf;
    return edge;
}

BL_KERNEL_OF_PATH(shadow_draw_lamp) {
    numbers n = draw_numbers(path);
    bl_shadow_wavelengths(n.sample);
    bl_edge edge = draw_towards(n.cell.of, bl_lamp_viewpoint(), n.cell.piece, n.u.x);
    put(&n, &edge, 1, 0, 0);
}

/* The first number gives a piece and the place along it, and the others a point of a light. Most pieces of a
 * mesh are no part of the silhouette from there, but finding that out takes no ray. */
BL_KERNEL_OF_PATH(shadow_draw_aimed) {
    numbers n = draw_numbers(path);
    bl_shadow_wavelengths(n.sample);
    bl_random random = bl_shadow_random(n.sample, BL_FOR_AIM);
    bl_light_choice choice = bl_scene_choose_light(bl_next2(&random));
    bl_light_sample s = bl_emitter_draw(choice.emitter, bl_centre_of(n.cell.of), n.u.yz);
    int32_t count = (int32_t)n.cell.piece;
    double along = n.x * count;
    int32_t piece = (int32_t)along < count ? (int32_t)along : count - 1;
    bl_edge edge = draw_towards(n.cell.of, bl_viewpoint_of(&s.light), (uint32_t)piece,
                                below_one((float)(along - piece)));
    bool far = s.light.distance == INFINITY;
    float density = bl_aimed_density(s.pdf * choice.chance, &s.light, edge.p);
    bool useful = !s.delta & (bl_aimed_share(density) > 0);
    put(&n, &edge, useful ? (float)count * bl_aimed_share(density) / density : 0, choice.id,
        far ? INFINITY : bl_length(s.light.p - edge.p));
}
