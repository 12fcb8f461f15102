/* For each view, and each of some points of its lens: weighs all pieces of silhouette, lists those that
 * count, and runs kernels/silhouettes.c or turns.c on them. */
#include "base/memory.h"
#include "render/driver/seen.h"
#include "render/scene/geometry.h"

_Static_assert(sizeof(bl_piece_owner) == sizeof(bl_piece_choice), "one search serves both");

enum { PIECES_AT_ONCE = 1 << 18, LEAST_RANGE = 2048, FEWEST_LENS_POINTS = 8, MOST_LENS_POINTS = 128 };

/* A length of one pixel gets the samples of at most `crowding` pixels: on a large film more would cost most
 * of the time, and take away little of the noise. Turns carry about a tenth of what silhouettes do, and so
 * get fewer samples. */
static const struct {
    const char *weigh, *draw, *sweep;
    size_t record_size;
    double samples, crowding;
} kernels[BL_SEEN_LINE_KINDS] = {
    [BL_SEEN_EDGES] = {"weigh_pieces", "draw_seen_edges", "sweep_shapes", sizeof(bl_seen_edge), 1, 8},
    [BL_SEEN_TURNS] = {"weigh_turns", "draw_turns", "sweep_turns", sizeof(bl_seen_turn), 0.25, 8},
    [BL_SEEN_FROM_CAMERA] = {"weigh_pieces", "draw_seen_edges", "sweep_camera", sizeof(bl_seen_edge), 1,
                             INFINITY}};

typedef struct sampling {
    bl_seen_lines lines;
    const bl_extra *x;
    const bl_terms *terms;
    bl_outlook outlook;
    bl_piece_owner *owners;
    uint32_t owner_count, piece_count;
    float *weights; /* of the pieces being weighed */
    bl_piece_choice *choices;
    size_t choice_count, capacity;
    double length; /* of the choices, in pixels. Faint creases and what is out of view count for less */
    bl_sum sum;    /* from one step over the pieces or the choices to the next */
} sampling;

static uint32_t piece_count_of(const sampling *s, const bl_edged *row) {
    if (!row->moves && s->lines != BL_SEEN_FROM_CAMERA) return 0;
    if (s->lines != BL_SEEN_TURNS) return row->piece_count;
    const bl_array *faces = s->x->baked->geometry->origins[row->placed.body].faces;
    return faces ? (uint32_t)(bl_array_size(faces) / 3) : 0;
}

static bl_status list_owners(sampling *s) {
    const bl_baked *baked = s->x->baked;
    if (!(s->owners = BL_ALLOC(bl_piece_owner, baked->edged.count))) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        const bl_edged *row = &baked->edged.items[i];
        uint32_t count = piece_count_of(s, row);
        if (!count) continue;
        if (count > INT32_MAX / 2 - s->piece_count)
            return bl_fail(BL_UNSUPPORTED, "with their instances the shapes have more than 2^30 edges");
        /* The camera's term relies on finding every silhouette. */
        s->owners[s->owner_count++] = (bl_piece_owner){s->piece_count + count, s->piece_count, row->placed,
                                                       s->outlook.by_camera ? 1 : row->weight};
        s->piece_count += count;
    }
    s->weights = BL_ALLOC(float, BL_MIN(s->piece_count, PIECES_AT_ONCE));
    return s->weights ? BL_OK : BL_NO_MEMORY;
}

static bool is_weighty(float weight) { return (weight > 0) & (weight < INFINITY); }

static double count_weighty(void *user, size_t first, size_t end) {
    const sampling *s = user;
    uint32_t count = 0;
    for (size_t i = first; i < end; i++) count += is_weighty(s->weights[i]);
    return count;
}

static const bl_piece_owner *owner_of(const sampling *s, uint32_t piece) {
    const bl_piece_owner *first = s->owners;
    for (uint32_t count = s->owner_count; count > 1; count -= count / 2)
        first += first[count / 2 - 1].end <= piece ? count / 2 : 0;
    return first;
}

/* Gives their length. Until all are known, a choice's `end` has the bits of its weight. */
static double append_weighty(void *user, size_t first, size_t end) {
    const sampling *s = user;
    const bl_piece_owner *owner = owner_of(s, s->outlook.first_piece + (uint32_t)first);
    size_t at = s->choice_count + (size_t)bl_sum_before(&s->sum, first);
    double length = 0;
    for (size_t i = first; i < end; i++) {
        if (!is_weighty(s->weights[i])) continue;
        uint32_t number = s->outlook.first_piece + (uint32_t)i;
        while (owner->end <= number) owner++;
        length += s->weights[i] / owner->weight;
        s->choices[at++] = (bl_piece_choice){__builtin_bit_cast(uint32_t, s->weights[i]), 0, owner->placed,
                                             number - owner->first};
    }
    return length;
}

static bl_status keep_weighty(sampling *s, uint32_t count) {
    bl_pool *pool = s->x->run.context->pool;
    bl_pool_sum(&s->sum, pool, count, LEAST_RANGE, count_weighty, s);
    BL_TRY(BL_RESERVE(s->choices, s->capacity, s->choice_count + (size_t)s->sum.total));
    bl_sum length;
    bl_pool_sum(&length, pool, count, s->sum.grain, append_weighty, s);
    s->choice_count += (size_t)s->sum.total, s->length += length.total;
    return BL_OK;
}

static double add_weights(void *user, size_t first, size_t end) {
    const sampling *s = user;
    double sum = 0;
    for (size_t i = first; i < end; i++) sum += __builtin_bit_cast(float, s->choices[i].end);
    return sum;
}

/* Whole numbers make each chance exact, and give the lightest piece one. */
static void share_out(void *user, size_t first, size_t end) {
    const sampling *s = user;
    double scale = (double)(INT32_MAX - 1 - s->choice_count) / s->sum.total;
    double before = bl_sum_before(&s->sum, first), sum = 0;
    for (size_t i = first; i < end; i++) {
        s->choices[i].first = (uint32_t)i + (uint32_t)((before + sum) * scale);
        sum += __builtin_bit_cast(float, s->choices[i].end);
        s->choices[i].end = (uint32_t)i + 1 + (uint32_t)((before + sum) * scale);
    }
}

static bl_status list_choices(sampling *s) {
    s->choice_count = 0, s->length = 0;
    for (uint32_t first = 0; first < s->piece_count; first += PIECES_AT_ONCE) {
        uint32_t count = BL_MIN(s->piece_count - first, PIECES_AT_ONCE);
        s->outlook.first_piece = first;
        bl_chain chain = {.steps = {{.kernel = kernels[s->lines].weigh}},
                          .tables = {{&s->outlook, sizeof s->outlook},
                                     {s->owners, s->owner_count * sizeof *s->owners},
                                     {s->weights, count * sizeof(float)}}};
        BL_TRY(bl_extra_fill(s->x, &chain, count));
        BL_TRY(keep_weighty(s, count));
    }
    if (!s->choice_count) return BL_OK;
    bl_pool *pool = s->x->run.context->pool;
    bl_pool_sum(&s->sum, pool, s->choice_count, LEAST_RANGE, add_weights, s);
    bl_pool_split(pool, s->choice_count, s->sum.grain, share_out, s);
    s->outlook.total = s->choices[s->choice_count - 1].end;
    return BL_OK;
}

static bl_status run_outlook(sampling *s, uint32_t lens_points, uint32_t salt) {
    bl_outlook *o = &s->outlook;
    BL_TRY(list_choices(s));
    if (!s->choice_count) return BL_OK;
    double pixels = (double)(o->high.x - o->low.x) * (o->high.y - o->low.y);
    pixels = fmin(pixels, kernels[s->lines].crowding * s->length);
    bl_extra_pass pass = {
        bl_probing_chain(s->x, kernels[s->lines].draw, kernels[s->lines].sweep,
                         kernels[s->lines].record_size),
        {BL_TILE_SIZE, (uint32_t)ceil(pixels * kernels[s->lines].samples / lens_points / BL_TILE_SIZE)},
        s->terms->seen,
        salt};
    o->cells = pass.grid.x * pass.grid.y;
    o->share = (float)(1 / ((double)o->cells * pass.samples * lens_points));
    pass.chain.tables[0] = (bl_span){o, sizeof *o};
    pass.chain.tables[1] = (bl_span){s->choices, s->choice_count * sizeof *s->choices};
    return bl_extra_run(s->x, &pass);
}

/* A lattice on the golden ratio, shifted at random. */
static bl_vec2 lens_point(uint32_t k, uint32_t count, uint64_t seed) {
    bl_uint2 shift = bl_spread_seed((uint32_t)seed, (uint32_t)(seed >> 32));
    return (bl_vec2){((float)k + (float)(shift.x >> 16) * 0x1p-16f) / (float)count,
                     (float)((shift.y + k * 0x9e3779b9U) >> 8) * 0x1p-24f};
}

static bl_status run_view(sampling *s, uint32_t view) {
    const bl_film *film = &s->x->film;
    uint32_t views = s->terms->views, width = film->size.x / views, points = 1;
    bl_outlook *o = &s->outlook;
    o->low = (bl_vec2){(float)film->sampled.x, (float)film->sampled.y};
    o->high = o->low + (bl_vec2){(float)film->sampled.width, (float)film->sampled.height};
    if (view > 0) o->low.x = bl_max(o->low.x, (float)(view * width));
    if (view + 1 < views) o->high.x = bl_min(o->high.x, (float)((view + 1) * width));
    if (o->low.x >= o->high.x) return BL_OK;
    if (s->terms->has_lens) points = BL_MIN(BL_MAX(s->terms->seen, FEWEST_LENS_POINTS), MOST_LENS_POINTS);
    for (uint32_t k = 0; k < points; k++) {
        o->aperture = lens_point(k, points, film->seed);
        BL_TRY(run_outlook(s, points,
                           BL_SALT_SILHOUETTES + BL_SEEN_LINE_KINDS * (view * points + k) + s->lines));
    }
    return BL_OK;
}

bl_status bl_silhouettes_run(const bl_extra *x, const bl_terms *terms, bl_seen_lines lines) {
    if (!terms->seen) return BL_OK;
    sampling s = {.lines = lines, .x = x, .terms = terms, .outlook.by_camera = lines == BL_SEEN_FROM_CAMERA};
    bl_status status = list_owners(&s);
    for (uint32_t view = 0; status == BL_OK && view < terms->views; view++) status = run_view(&s, view);
    bl_free(s.owners);
    bl_free(s.weights);
    bl_free(s.choices);
    return status;
}
