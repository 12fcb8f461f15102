/* Polygons to triangles: Mitsuba's fan wherever that covers the polygon, and otherwise ear clipping
 * (Meisters, "Polygons Have Ears", 1975). */
#include "formats/mesh_reader.h"

#include <math.h>

/* Clipping is quadratic at best. This many tests take about a second. */
enum { MAX_TESTS = 1 << 28 };

/* A polygon seen along the axis nearest its normal, from the side where it runs anticlockwise. */
typedef struct polygon {
    const float *positions;
    const uint32_t *indices;
    int x, y;
    uint32_t *next; /* the ring of corners not yet clipped */
    size_t tests;
} polygon;

static const float *corner(const polygon *p, uint32_t i) { return p->positions + (size_t)3 * p->indices[i]; }

/* Twice the triangle's signed area. */
static double turn(const polygon *p, uint32_t i, uint32_t j, uint32_t k) {
    const float *a = corner(p, i), *b = corner(p, j), *c = corner(p, k);
    double x = a[p->x], y = a[p->y];
    return (b[p->x] - x) * (c[p->y] - y) - (b[p->y] - y) * (c[p->x] - x);
}

/* Chooses the axes, and returns twice the area seen. */
static double project(polygon *p, uint32_t count) {
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        polygon view = {p->positions, p->indices, axis, (axis + 1) % 3, NULL, 0};
        double area = 0;
        for (uint32_t i = 1; i + 1 < count; i++) area += turn(&view, 0, i, i + 1);
        if (fabs(area) <= largest) continue;
        largest = fabs(area);
        p->x = area > 0 ? view.x : view.y;
        p->y = area > 0 ? view.y : view.x;
    }
    return largest;
}

static bool fan_covers(polygon *p, uint32_t count) {
    double rounding = 1e-5 * project(p, count); /* corners along a straight edge seldom lie exactly on it */
    for (uint32_t i = 1; i + 1 < count; i++)
        if (turn(p, 0, i, i + 1) < -rounding) return false;
    return true;
}

static bool coincide(const polygon *p, uint32_t i, uint32_t j) {
    return corner(p, i)[p->x] == corner(p, j)[p->x] && corner(p, i)[p->y] == corner(p, j)[p->y];
}

/* Corners coincide where a bridge joins a hole to the outline, and do not then block an ear. */
static bool is_ear(polygon *p, uint32_t a, uint32_t b, uint32_t c) {
    p->tests++;
    double area = turn(p, a, b, c);
    if (area <= 0) return area == 0;
    for (uint32_t i = p->next[c]; i != a; i = p->next[i], p->tests++) {
        bool inside = turn(p, a, b, i) >= 0 && turn(p, b, c, i) >= 0 && turn(p, c, a, i) >= 0;
        if (inside && !coincide(p, i, a) && !coincide(p, i, b) && !coincide(p, i, c)) return false;
    }
    return true;
}

static void clip_ears(uint32_t *out, bl_mesh_reader *r, polygon *p, uint32_t count) {
    p->next = BL_NEW(&r->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) p->next[i] = (i + 1) % count;
    for (uint32_t a = 0, left = count, misses = 0; left > 2; a = p->next[a]) {
        if (p->tests > MAX_TESTS)
            bl_throw_at(BL_UNSUPPORTED, r->place, "a concave face of %u corners is too intricate to split",
                        count);
        uint32_t b = p->next[a], c = p->next[b];
        /* A polygon that crosses itself may have no ear. */
        if (misses++ < left && !is_ear(p, a, b, c)) continue;
        *out++ = a, *out++ = b, *out++ = c;
        p->next[a] = c;
        left--;
        misses = 0;
    }
}

void bl_triangulate(uint32_t *out, bl_mesh_reader *r, const float *positions, const uint32_t *indices,
                    uint32_t count) {
    polygon p = {.positions = positions, .indices = indices};
    if (count > 3 && !fan_covers(&p, count)) clip_ears(out, r, &p, count);
    else
        for (uint32_t i = 1; i + 1 < count; i++) *out++ = 0, *out++ = i, *out++ = i + 1;
}
