#include "bvh/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How near an edge, or how near each other, hits may be for single precision to decide either way. */
static const double doubt = 2e-4;
static const uint32_t untouched = 0xabababab;

static float draw(uint64_t *seed, double reach) { return (float)test_uniform(seed, -reach, reach); }

static float as_float(uint32_t word) { return __builtin_bit_cast(float, word); }

static bl_bvh_shape *add_shape(world *w, uint32_t count) {
    CHECK(w->count < BL_COUNT(w->shapes));
    w->shapes[w->count] = (bl_bvh_shape){.id = w->first_id + (uint32_t)w->count, .count = count};
    return &w->shapes[w->count++];
}

static void *allocate_words(size_t count) {
    void *words = calloc(count ? count : 1, 4);
    CHECK(words);
    return words;
}

static float *add_mesh(world *w, uint32_t count, uint32_t vertex_count, uint32_t **faces) {
    bl_bvh_shape *shape = add_shape(w, count);
    float *positions = allocate_words((size_t)3 * vertex_count);
    shape->positions = positions;
    shape->faces = *faces = allocate_words((size_t)3 * count);
    shape->vertex_count = vertex_count;
    return positions;
}

float *add_triangles(world *w, uint32_t count, double size) {
    uint32_t *faces;
    float *positions = add_mesh(w, count, 3 * count, &faces);
    for (uint32_t i = 0; i < 3 * count; i++) faces[i] = i;
    for (size_t i = 0; i < (size_t)9 * count; i++)
        positions[i] = i % 9 < 3 ? draw(&w->seed, 1) : positions[i - 3] + draw(&w->seed, size);
    return positions;
}

/* A bumpy globe. Its poles are rings of equal vertices, so it has degenerate triangles too. */
float *add_closed_mesh(world *w, uint32_t rings, double radius, double centre) {
    uint32_t *face;
    float *positions = add_mesh(w, 2 * rings * rings, rings * (rings + 1), &face), *p = positions;
    for (uint32_t i = 0; i <= rings; i++)
        for (uint32_t k = 0; k < rings; k++) {
            bool pole = i % rings == 0;
            double r = pole ? radius : radius * (1 + draw(&w->seed, 0.02));
            double across = pole ? 0 : r * sin(M_PI * i / rings), turn = 2 * M_PI * k / rings;
            *p++ = (float)(centre + across * cos(turn));
            *p++ = (float)(centre + across * sin(turn));
            *p++ = (float)(centre + r * cos(M_PI * i / rings));
            if (i == rings) continue;
            uint32_t a = i * rings + k, b = i * rings + (k + 1) % rings;
            memcpy(face, (uint32_t[]){a, b, a + rings, b, b + rings, a + rings}, 6 * sizeof *face);
            face += 6;
        }
    return positions;
}

float *add_balls(world *w, uint32_t count, double radius) {
    float *boxes = allocate_words((size_t)6 * count);
    for (size_t i = 0; i < (size_t)6 * count; i++)
        boxes[i] = i % 6 < 3 ? draw(&w->seed, 1) : boxes[i - 3] + (float)(2 * radius);
    add_shape(w, count)->boxes = boxes;
    return boxes;
}

/* Scales, shears, mirrors and swaps axes. */
void add_instance(world *w, const world *group) {
    bl_bvh_shape *shape = add_shape(w, 0);
    w->group = group;
    shape->group = group->bvh;
    uint64_t turn = test_random(&w->seed) % 3;
    for (size_t r = 0; r < 3; r++) {
        for (int c = 0; c < 4; c++) shape->to_world[r][c] = draw(&w->seed, c < 3 ? 0.1 : 1);
        shape->to_world[r][(r + turn) % 3] += copysignf(0.5F, draw(&w->seed, 1));
    }
}

void build(world *w, const char *isa) {
    bl_bvh_free(w->bvh);
    CHECK_OK(bl_bvh_build(&w->bvh, w->shapes, w->count, isa, NULL));
}

void clear(world *w) {
    for (size_t i = 0; i < w->count; i++) {
        free((void *)w->shapes[i].positions);
        free((void *)w->shapes[i].faces);
        free((void *)w->shapes[i].boxes);
    }
    bl_bvh_free(w->bvh);
}

void add_ray(batch *b, const float origin[3], const float direction[3], float limit) {
    CHECK(b->count < STRIDE);
    for (int axis = 0; axis < 3; axis++) {
        b->rays[BL_RAY_ORIGIN + axis][b->count] = origin[axis];
        b->rays[BL_RAY_DIRECTION + axis][b->count] = direction[axis];
    }
    b->rays[BL_RAY_LIMIT][b->count++] = limit;
}

static float random_limit(uint64_t *seed) {
    return test_random(seed) % 2 ? INFINITY : (float)test_uniform(seed, -1, 4);
}

void add_random_rays(batch *b, uint32_t count, uint64_t *seed) {
    for (uint32_t i = 0; i < count; i++) {
        float origin[3], direction[3];
        for (int axis = 0; axis < 3; axis++) {
            origin[axis] = draw(seed, 1.2);
            direction[axis] = draw(seed, 2) * (test_random(seed) % 8 ? 1.0F : 0.0F);
        }
        add_ray(b, origin, direction, random_limit(seed));
    }
}

void add_camera_rays(batch *b, uint32_t count, double spread, uint64_t *seed) {
    float eye[3], view[3];
    for (int axis = 0; axis < 3; axis++) {
        eye[axis] = draw(seed, 3);
        view[axis] = draw(seed, 0.5) - eye[axis];
    }
    for (uint32_t i = 0; i < count; i++) {
        float origin[3], direction[3];
        for (int axis = 0; axis < 3; axis++) {
            origin[axis] = eye[axis] + draw(seed, spread);
            direction[axis] = view[axis] + draw(seed, spread);
        }
        add_ray(b, origin, direction, random_limit(seed));
    }
}

typedef struct ray {
    double origin[3], direction[3];
} ray;

/* `depth` is how far inside the primitive's outline the ray passes; it is negative or NaN for a miss. */
typedef struct contact {
    double t, u, v, depth;
} contact;

static ray read_ray(const float *columns, size_t stride, uint32_t i) {
    ray r;
    for (int axis = 0; axis < 3; axis++) {
        r.origin[axis] = columns[(BL_RAY_ORIGIN + axis) * stride + i];
        r.direction[axis] = columns[(BL_RAY_DIRECTION + axis) * stride + i];
    }
    return r;
}

static double determinant(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* Cramer's rule for x[0] a + x[1] b + x[2] c = sum. */
static void solve(double x[3], const double a[3], const double b[3], const double c[3], const double sum[3]) {
    double whole = determinant(a, b, c);
    x[0] = determinant(sum, b, c) / whole;
    x[1] = determinant(a, sum, c) / whole;
    x[2] = determinant(a, b, sum) / whole;
}

static ray into_group(const float m[3][4], const ray *r) {
    double columns[3][3], offset[3];
    for (int axis = 0; axis < 3; axis++) {
        for (int c = 0; c < 3; c++) columns[c][axis] = m[axis][c];
        offset[axis] = r->origin[axis] - m[axis][3];
    }
    ray local;
    solve(local.origin, columns[0], columns[1], columns[2], offset);
    solve(local.direction, columns[0], columns[1], columns[2], r->direction);
    return local;
}

static contact touch_triangle(const bl_bvh_shape *shape, size_t face, const ray *r) {
    double edges[2][3], offset[3], x[3];
    for (size_t axis = 0; axis < 3; axis++) {
        double corner[3];
        for (size_t k = 0; k < 3; k++) {
            corner[k] = shape->positions[(size_t)3 * shape->faces[3 * face + k] + axis];
            if (!(fabs(corner[k]) <= 1e18)) return (contact){.depth = NAN};
        }
        edges[0][axis] = corner[1] - corner[0];
        edges[1][axis] = corner[2] - corner[0];
        offset[axis] = r->origin[axis] - corner[0];
    }
    solve(x, edges[0], edges[1], r->direction, offset);
    return (contact){-x[2], x[0], x[1], fmin(fmin(x[0], x[1]), 1 - x[0] - x[1])};
}

/* Only the near side of a ball counts. Its u and v are two of the normal's components. */
static contact touch_ball(const float box[6], const ray *r) {
    double radius = ((double)box[3] - box[0]) / 2, offset[3], a = 0, b = 0, c = -radius * radius;
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = r->origin[axis] - ((double)box[axis] + box[axis + 3]) / 2;
        a += r->direction[axis] * r->direction[axis];
        b += r->direction[axis] * offset[axis];
        c += offset[axis] * offset[axis];
    }
    double square = b * b - a * c, t = (-b - sqrt(fmax(square, 0))) / a;
    return (contact){t, (offset[0] + t * r->direction[0]) / radius,
                     (offset[1] + t * r->direction[1]) / radius, square / (a * radius * radius)};
}

static contact touch(const bl_bvh_shape *shape, size_t primitive, const ray *r) {
    return shape->boxes ? touch_ball(shape->boxes + 6 * primitive, r) : touch_triangle(shape, primitive, r);
}

static const bl_bvh_shape *find_shape(const world *w, uint32_t id) {
    if (id - w->first_id >= w->count) w = w->group;
    CHECK(w && id - w->first_id < w->count);
    return &w->shapes[id - w->first_id];
}

static bl_status intersect_balls(void *user, bl_bvh_candidates *c) {
    CHECK(c->count >= 1 && c->count <= BL_BVH_BATCH);
    for (uint32_t i = 0; i < c->count; i++) {
        ray r = read_ray((const float *)c->rays, BL_BVH_BATCH, i);
        contact hit = touch(find_shape(user, c->hits[BL_HIT_SHAPE][i]), c->hits[BL_HIT_PRIMITIVE][i], &r);
        bool found = hit.depth >= 0 && hit.t > 0 && hit.t < c->rays[BL_RAY_LIMIT][i];
        float values[] = {found ? (float)hit.t : INFINITY, (float)hit.u, (float)hit.v};
        for (int k = 0; k < 3; k++) memcpy(&c->hits[BL_HIT_T + k][i], &values[k], sizeof(float));
    }
    return BL_OK;
}

void trace(const world *w, batch *b, bool any, bool coherent) {
    static bl_bvh_scratch *scratch; /* kept, so that each query meets what the last one left */
    if (!scratch) CHECK_OK(bl_bvh_scratch_new(&scratch));
    memset(b->hits, (uint8_t)untouched, sizeof b->hits);
    bl_bvh_query query = {(const float *)b->rays,
                          (uint32_t *)b->hits,
                          STRIDE,
                          b->count,
                          any,
                          coherent,
                          intersect_balls,
                          (void *)w};
    CHECK_OK(bl_bvh_trace(w->bvh, &query, scratch));
    for (int c = 0; c < BL_HIT_COLUMNS; c++)
        for (uint32_t i = any && c != BL_HIT_SHAPE ? 0 : b->count; i < STRIDE; i++)
            CHECK(b->hits[c][i] == untouched);
    if (!coherent) check_walks(w, &query);
}

void check_same_hit(const batch *a, uint32_t i, const batch *b, uint32_t k) {
    for (int c = 0; c < (a->hits[BL_HIT_SHAPE][i] == MISS ? 1 : BL_HIT_COLUMNS); c++)
        if (a->hits[c][i] != b->hits[c][k])
            FAIL("ray %u, column %d: %#x is not %#x", i, c, a->hits[c][i], b->hits[c][k]);
}

/* The nearest hit that is beyond doubt, or infinity. Recurses once, into groups. */
static double nearest_sure_hit(const world *w, const ray *r) {
    double nearest = INFINITY;
    for (const bl_bvh_shape *shape = w->shapes; shape < w->shapes + w->count; shape++) {
        if (shape->group) {
            ray local = into_group(shape->to_world, r);
            nearest = fmin(nearest, nearest_sure_hit(w->group, &local));
        }
        for (uint32_t i = 0; i < shape->count; i++) {
            contact c = touch(shape, i, r);
            if (c.depth > doubt && c.t > doubt) nearest = fmin(nearest, c.t);
        }
    }
    return nearest;
}

static bool is_near(double a, double b) { return fabs(a - b) <= doubt * (1 + fabs(b)); }

static void check_hit_is_real(const world *w, const batch *b, uint32_t i, ray r) {
    uint32_t instance = b->hits[BL_HIT_INSTANCE][i], primitive = b->hits[BL_HIT_PRIMITIVE][i];
    if (instance != MISS) r = into_group(find_shape(w, instance)->to_world, &r);
    const bl_bvh_shape *shape = find_shape(w, b->hits[BL_HIT_SHAPE][i]);
    CHECK(primitive < shape->count);
    contact c = touch(shape, primitive, &r);
    float t = as_float(b->hits[BL_HIT_T][i]), u = as_float(b->hits[BL_HIT_U][i]),
          v = as_float(b->hits[BL_HIT_V][i]);
    CHECK(t > 0 && t < b->rays[BL_RAY_LIMIT][i]);
    if (!(c.depth > -doubt && is_near(t, c.t) && is_near(u / 10, c.u / 10) && is_near(v / 10, c.v / 10)))
        FAIL("ray %u: t, u, v are %g, %g, %g, not %g, %g, %g", i, t, u, v, c.t, c.u, c.v);
}

uint32_t judge(const world *w, batch *b) {
    batch packets = *b, shadows = *b;
    trace(w, b, false, false);
    trace(w, &packets, false, true);
    trace(w, &shadows, true, b->count % 2);
    uint32_t hits = 0;
    for (uint32_t i = 0; i < b->count; i++) {
        ray r = read_ray((const float *)b->rays, STRIDE, i);
        bool hit = b->hits[BL_HIT_SHAPE][i] != MISS;
        double end = hit ? as_float(b->hits[BL_HIT_T][i]) : b->rays[BL_RAY_LIMIT][i];
        double sure = nearest_sure_hit(w, &r);
        if (sure < end && !is_near(end, sure)) FAIL("ray %u went on to %g, past a hit at %g", i, end, sure);
        if (hit) check_hit_is_real(w, b, i, r);
        check_same_hit(b, i, &packets, i);
        CHECK(hit == (shadows.hits[BL_HIT_SHAPE][i] != MISS));
        if (hit) CHECK(!find_shape(w, shadows.hits[BL_HIT_SHAPE][i])->group);
        hits += hit;
    }
    return hits;
}
