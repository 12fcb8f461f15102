/* The closest points of two segments, and whether two triangles meet. */
#include "array/launch/builtins/common.h"

#include <math.h>

/* On a bound x keeps its gradient. */
HELPER float saturated(float x) { return x < 0 ? 0 : x > 1 ? 1 : x; }

/* Ericson, "Real-Time Collision Detection", 5.1.9. An edge whose squared length is at most `epsilon` counts
 * as its first point. The lines' closest point comes from cross products, which keep their digits when the
 * edges are nearly parallel. */
BUILTIN(float3, proximity, edges, float3 p1, float3 q1, float3 p2, float3 q2, float epsilon) {
    float3 d1 = q1 - p1, d2 = q2 - p2, r = p1 - p2, normal = CROSS(d1, d2), across = CROSS(d2, r);
    float a = DOT(d1, d1), b = DOT(d1, d2), c = DOT(d1, r), e = DOT(d2, d2), f = DOT(d2, r);
    float area = DOT(normal, normal);
    float s = a > epsilon && area > 0 ? saturated(DOT(normal, across) / area) : 0;
    float free_t = e > epsilon ? (b * s + f) / e : -1, t = saturated(free_t);
    if (a > epsilon && t != free_t) s = saturated((b * t - c) / a);
    float3 gap = r + s * d1 - t * d2;
    float square = DOT(gap, gap);
    return (float3){s, t, square == 0 ? 0 : sqrtf(square)};
}

typedef struct triangle {
    double3 a, b, c;
} triangle;

HELPER triangle turned(triangle t) { return (triangle){t.b, t.c, t.a}; }

HELPER double2 extent(triangle t, double3 axis) {
    double a = DOT(t.a, axis), b = DOT(t.b, axis), c = DOT(t.c, axis);
    return (double2){fmin(a, fmin(b, c)), fmax(a, fmax(b, c))};
}

HELPER bool separates(double3 axis, triangle v, triangle u) {
    double2 first = extent(v, axis), second = extent(u, axis);
    return first.y < second.x || second.y < first.x;
}

/* By separating axes: the normals, the cross products of the edges, and for triangles in one plane the edges'
 * normals within it. Touching counts as meeting. */
BUILTIN(int32_t, proximity, triangles, triangle v, triangle u) {
    double3 v_normal = CROSS(v.b - v.a, v.c - v.a), u_normal = CROSS(u.b - u.a, u.c - u.a);
    bool apart = separates(v_normal, v, u) || separates(u_normal, v, u);
    for (int i = 0; i < 3 && !apart; i++, v = turned(v), u = turned(u)) {
        double3 v_edge = v.b - v.a, u_edge = u.b - u.a;
        apart = separates(CROSS(v_normal, v_edge), v, u) || separates(CROSS(u_normal, u_edge), v, u);
        for (int j = 0; j < 3; j++, u = turned(u)) apart |= separates(CROSS(v_edge, u.b - u.a), v, u);
    }
    return !apart;
}
