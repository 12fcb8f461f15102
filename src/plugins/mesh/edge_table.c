/* Measures a mesh's edges: the wedge of directions from which each is a silhouette, and its chance. */
#include "plugins/mesh/edges.h"
#include "plugins/mesh/formulas.h"

#include "array/graph/graph.h"
#include "array/graph/split.h"

/* Only glass, or a view from behind, shows an edge that is concave. */
#define CONCAVE_SHARE 0.25F
/* Faces whose shading differs by less are taken to agree. */
#define LEAST_CREASE 1e-4F

enum { EDGES_AT_ONCE = 1024 };

typedef struct table {
    bl_object *object;
    bl_arena scratch;
    bl_outline o;
    bl_adjacency a;
    const bl_float3 *normals; /* may be NULL */
    bl_mesh_edge *rows;
    bl_sum weight;
} table;

static bl_vec3 position_of(const table *t, uint32_t vertex) {
    return bl_vec3_of(((const bl_float3 *)t->o.positions)[vertex]);
}

static uint32_t tip_of(const table *t, uint32_t side) {
    return t->o.faces[bl_side_after(bl_side_after(side))];
}

static bool runs_along(const table *t, const bl_mesh_edge *row, uint32_t side) {
    return t->a.point_of[t->o.faces[side]] == t->a.point_of[row->from];
}

/* The normal of a side's face, at any length, were it wound as the edge runs. Zero if it has no area. */
static bl_vec3 wing_normal(const table *t, const bl_mesh_edge *row, bl_vec3 tangent, uint32_t side) {
    bl_vec3 wing = position_of(t, tip_of(t, side)) - position_of(t, row->from), n = bl_cross(tangent, wing);
    return bl_dot(n, n) > 0x1p-44F * bl_dot(wing, wing) ? n : (bl_vec3)0;
}

/* A line grazes the edge if all its faces lie to one side, so they must span less than half a turn. */
static void find_wedge(const table *t, bl_mesh_edge *row, uint32_t first) {
    bl_vec3 tangent = bl_unit_or_zero(position_of(t, row->to) - position_of(t, row->from)), base = 0;
    float least = INFINITY, most = -INFINITY;
    for (uint32_t side = first; side != BL_NONE; side = t->a.next_side[side]) {
        bl_vec3 n = wing_normal(t, row, tangent, side);
        if (bl_dot(n, n) == 0) continue;
        float angle = least > most ? 0 : atan2f(bl_dot(bl_cross(base, n), tangent), bl_dot(base, n));
        if (least > most) base = n;
        if (angle < least) least = angle, row->sides[0] = side;
        if (angle > most) most = angle, row->sides[1] = side;
    }
    row->wedge = least > most ? 0 : bl_max(BL_PI - (most - least), 0);
}

static float normal_jump(const table *t, const bl_mesh_edge *row) {
    const uint32_t *sides = row->sides;
    bool opposed = runs_along(t, row, sides[0]) != runs_along(t, row, sides[1]);
    if (!t->normals) return opposed ? row->wedge : BL_PI;
    uint32_t own[2] = {t->o.faces[sides[0]], t->o.faces[bl_side_after(sides[0])]};
    uint32_t other[2] = {t->o.faces[sides[1]], t->o.faces[bl_side_after(sides[1])]};
    if (own[0] == other[opposed] && own[1] == other[!opposed]) return 0;
    float jump = 0;
    for (int k = 0; k < 2; k++)
        jump = bl_max(jump,
                      bl_length(bl_vec3_of(t->normals[own[k]]) - bl_vec3_of(t->normals[other[k ^ opposed]])));
    return jump;
}

/* Even under one smooth normal the faces have different horizons, and so about this much more or less of an
 * even sky. */
static float horizon_jump(const bl_mesh_edge *row) { return row->wedge * row->wedge / 4; }

/* With its weight in place of `upto`. */
static bl_mesh_edge measure(const table *t, uint32_t edge) {
    uint32_t side = t->a.first[edge] / 2, turned = t->a.first[edge] & 1;
    uint32_t ends[2] = {t->o.faces[side], t->o.faces[bl_side_after(side)]};
    bl_mesh_edge row = {.from = ends[turned], .to = ends[!turned], .sides = {side, side}};
    find_wedge(t, &row, side);
    for (int k = 0; k < 2; k++) row.tips[k] = tip_of(t, row.sides[k]);
    float crease = row.sides[0] == row.sides[1] ? 0 : bl_max(normal_jump(t, &row), horizon_jump(&row));
    row.crease = crease > LEAST_CREASE ? crease : 0;
    bool flipped = ((const bl_mesh *)t->object->record)->flip_normals;
    bool concave =
        runs_along(t, &row, row.sides[0]) != flipped && runs_along(t, &row, row.sides[1]) == flipped;
    float length = bl_length(position_of(t, row.to) - position_of(t, row.from));
    row.upto = isfinite(length) ? length * row.wedge * (concave ? CONCAVE_SHARE : 1) : 0;
    return row;
}

static double measure_range(void *user, size_t first, size_t end) {
    const table *t = user;
    double sum = 0;
    for (size_t e = first; e < end; e++) sum += (t->rows[e] = measure(t, (uint32_t)e)).upto;
    return sum;
}

static void accumulate(void *user, size_t first, size_t end) {
    const table *t = user;
    double before = bl_sum_before(&t->weight, first), sum = 0;
    for (size_t e = first; e < end; e++)
        t->rows[e].upto = (float)((before + (sum += t->rows[e].upto)) / t->weight.total);
}

static void build(void *argument) {
    table *t = argument;
    t->o = bl_mesh_outline(t->object);
    t->a = bl_mesh_adjacency(t->object, &t->scratch);
    t->normals = BL_SLOT(t->object, vertex_normals)->data;
    t->rows = bl_slot_renew(BL_SLOT(t->object, edges), t->a.edge_count, sizeof *t->rows);
    bl_graph_sum(&t->weight, t->a.edge_count, EDGES_AT_ONCE, measure_range, t);
    if (t->weight.total > 0) bl_graph_split(t->a.edge_count, t->weight.grain, accumulate, t);
    ((bl_mesh *)t->object->record)->piece_count = t->a.edge_count;
}

/* Making arrays takes the graph's lock, which may wait for the interpreter's. A mutex around that could
 * deadlock, so that lock serves here too. */
void bl_mesh_need_edges(bl_object *object) {
    table t = {.object = object};
    bl_graph_lock();
    bl_status status = BL_SLOT(object, edges)->array ? BL_OK : bl_protect(build, &t);
    bl_graph_unlock();
    bl_arena_clear(&t.scratch);
    bl_must(status);
}
