/* A mesh's graph, and its nested dissection (George, "Nested Dissection of a Regular Finite Element Mesh",
 * 1973): a few vertices that cut a part in two are eliminated after both halves. */
#include "array/smoothing/graph.h"

#include <string.h>

/* Drops each list's repeats, and closes the gaps. */
static void drop_repeats(bl_arena *arena, uint32_t count, size_t *starts, uint32_t *neighbours) {
    uint32_t *last_listed_by = BL_NEW(arena, uint32_t, count);
    size_t kept = 0;
    for (uint32_t v = 0; v < count; v++) {
        size_t first = starts[v];
        starts[v] = kept;
        last_listed_by[v] = v + 1;
        for (size_t at = first; at < starts[v + 1]; at++) {
            uint32_t other = neighbours[at];
            if (last_listed_by[other] != v + 1) neighbours[kept++] = other;
            last_listed_by[other] = v + 1;
        }
    }
    starts[count] = kept;
}

bl_adjacency bl_adjacency_of_faces(bl_arena *arena, uint32_t count, const uint32_t *names,
                                   const uint32_t *faces, size_t face_count) {
    size_t *starts = BL_NEW(arena, size_t, (size_t)count + 1);
    for (size_t i = 0; i < 3 * face_count; i++) starts[names[faces[i]]] += 2;
    for (uint32_t v = 0; v < count; v++) starts[v + 1] += starts[v];
    uint32_t *neighbours = BL_NEW(arena, uint32_t, starts[count]);
    for (const uint32_t *face = faces; face < faces + 3 * face_count; face += 3)
        for (int corner = 0; corner < 3; corner++)
            for (int step = 1; step < 3; step++)
                neighbours[--starts[names[face[corner]]]] = names[face[(corner + step) % 3]];
    drop_repeats(arena, count, starts, neighbours);
    return (bl_adjacency){count, starts, neighbours};
}

/* --- Dissection --- */

enum { SMALLEST_CUT = 8 };

typedef struct part {
    uint32_t first, count; /* in `order` */
} part;

typedef struct dissector {
    const bl_adjacency *graph;
    uint32_t *order, *spare;
    uint64_t *marks, latest_mark; /* a set is the vertices that bear one mark */
} dissector;

static uint64_t mark(dissector *d, part p) {
    d->latest_mark++;
    for (uint32_t i = 0; i < p.count; i++) d->marks[d->order[p.first + i]] = d->latest_mark;
    return d->latest_mark;
}

/* Sorts a part by the number of edges from its last vertex, one component after another. */
static void sort_outwards(dissector *d, part p) {
    const bl_adjacency *g = d->graph;
    uint64_t waiting = mark(d, p);
    uint32_t *queue = d->spare, queued = 0, seed = p.count;
    for (uint32_t next = 0; next < p.count; next++) {
        while (next == queued) {
            uint32_t v = d->order[p.first + --seed];
            if (d->marks[v] == waiting) d->marks[v] = 0, queue[queued++] = v;
        }
        for (size_t at = g->starts[queue[next]]; at < g->starts[queue[next] + 1]; at++) {
            uint32_t v = g->neighbours[at];
            if (d->marks[v] == waiting) d->marks[v] = 0, queue[queued++] = v;
        }
    }
    memcpy(d->order + p.first, queue, p.count * sizeof *queue);
}

static bool touches(const dissector *d, uint32_t v, uint64_t set) {
    for (size_t at = d->graph->starts[v]; at < d->graph->starts[v + 1]; at++)
        if (d->marks[d->graph->neighbours[at]] == set) return true;
    return false;
}

static uint32_t count_touching(const dissector *d, part p, uint64_t set) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < p.count; i++) count += touches(d, d->order[p.first + i], set);
    return count;
}

/* Moves the vertices that cut a part to its end, and gives the halves. */
static void cut(dissector *d, part p, part halves[2]) {
    /* The second search starts where the first ended, at a far end, so its fronts are short. */
    sort_outwards(d, p);
    sort_outwards(d, p);
    halves[0] = (part){p.first, p.count / 2};
    halves[1] = (part){p.first + p.count / 2, p.count - p.count / 2};
    uint64_t sets[2] = {mark(d, halves[0]), mark(d, halves[1])};
    /* Either half's border would do. The shorter is only the hub, where many edges meet in one. */
    int side = count_touching(d, halves[1], sets[0]) < count_touching(d, halves[0], sets[1]);
    uint32_t *order = d->order + p.first, kept = 0, removed = 0;
    for (uint32_t i = 0; i < p.count; i++) {
        uint32_t v = order[i];
        if (d->marks[v] == sets[side] && touches(d, v, sets[!side])) d->spare[removed++] = v;
        else order[kept++] = v;
    }
    memcpy(order + kept, d->spare, removed * sizeof *order);
    halves[side].count -= removed;
    halves[1].first = p.first + halves[0].count;
}

uint32_t *bl_dissect(bl_arena *arena, const bl_adjacency *graph) {
    dissector d = {graph, BL_NEW(arena, uint32_t, graph->count), BL_NEW(arena, uint32_t, graph->count),
                   BL_NEW(arena, uint64_t, graph->count), 0};
    for (uint32_t v = 0; v < graph->count; v++) d.order[v] = v;
    part stack[34] = {{0, graph->count}}; /* each is at most half of the one below */
    for (uint32_t depth = 1; depth;) {
        part p = stack[--depth];
        if (p.count < SMALLEST_CUT) continue;
        cut(&d, p, stack + depth);
        depth += 2;
    }
    return d.order;
}
