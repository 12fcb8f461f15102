#include "plugins/curves.h"

#include "formats/curves.h"
#include "plugins/factory.h"

#include <string.h>

void bl_curves_configure(bl_object *object, bl_reading *r, uint32_t order) {
    bl_curves *m = object->record;
    m->order = order;
    m->edge_kinds = order == 2 ? BL_EDGE_INTERIOR : BL_EDGE_SILHOUETTES;
    object->flags = order == 2 ? BL_SHAPE_LINEAR_CURVE : BL_SHAPE_BSPLINE_CURVE;
    bl_ask_file(r);
    if (object->attached[BL_KIND_emitter] || object->attached[BL_KIND_sensor])
        bl_throw_at(BL_UNSUPPORTED, object->place, "a %s cannot be sampled, as an emitter or a sensor needs",
                    object->plugin->name);
}

typedef struct loading {
    bl_object *object;
    bl_curve_data data;
} loading;

static void take_arrays(void *argument) {
    bl_object *object = ((loading *)argument)->object;
    const bl_curve_data *data = &((loading *)argument)->data;
    memcpy(bl_slot_renew(BL_SLOT(object, segment_indices), data->segment_count, sizeof(uint32_t)),
           data->starts, data->segment_count * sizeof(uint32_t));
    float *points = bl_slot_renew(BL_SLOT(object, control_points), data->point_count, sizeof(bl_vec4));
    for (uint32_t i = 0; i < data->point_count; i++) {
        bl_vec4 point = bl_control_point(data->points, i);
        point.xyz = bl_transform_point(&((bl_curves *)object->record)->to_world, point.xyz);
        for (size_t k = 0; k < 4; k++) points[(size_t)4 * i + k] = point[k];
    }
}

void bl_curves_load(bl_object *object) {
    loading l = {.object = object};
    bl_must(bl_curves_read(&l.data, object->path, ((bl_curves *)object->record)->order));
    bl_status status = bl_protect(take_arrays, &l);
    bl_curve_data_clear(&l.data);
    bl_must(status);
}

static void count_points(bl_object *object) {
    bl_curves *m = object->record;
    size_t values = BL_SLOT(object, control_points)->count;
    if (values % 4 || values > INT32_MAX)
        bl_throw(BL_INVALID, "control_points has %zu values, and needs 4 for each point", values);
    if (BL_SLOT(object, control_point_count)->changed && m->control_point_count != values / 4)
        bl_throw(BL_INVALID, "control_points has %zu points, not %u", values / 4, m->control_point_count);
    m->control_point_count = (uint32_t)(values / 4);
}

/* Segments whose points follow each other are one curve. */
static void list_segments(bl_object *object) {
    bl_curves *m = object->record;
    const uint32_t *starts = BL_SLOT(object, segment_indices)->data;
    uint32_t count = m->segment_count = (uint32_t)BL_SLOT(object, segment_indices)->count;
    bl_segment_row *rows = bl_slot_renew(BL_SLOT(object, segments), count, sizeof *rows);
    m->curve_count = 0, m->piece_count = 2 * count;
    for (uint32_t i = 0; i < count; i++) {
        if ((uint64_t)starts[i] + m->order > m->control_point_count)
            bl_throw(BL_INVALID,
                     "segment %u needs %u control points from number %u on, and there are %u in all", i,
                     m->order, starts[i], m->control_point_count);
        rows[i] = (bl_segment_row){starts[i], m->curve_count, i == 0 || starts[i - 1] + 1 != starts[i],
                                   i + 1 == count || starts[i] + 1 != starts[i + 1]};
        m->curve_count += rows[i].is_last;
    }
    bl_uint2 *ends = bl_slot_renew(BL_SLOT(object, ends), m->curve_count, sizeof *ends);
    for (uint32_t i = 0; i < count; i++) {
        if (rows[i].is_first) ends[rows[i].curve].x = i;
        ends[rows[i].curve].y = i;
    }
}

static bl_box with_ball(bl_box box, bl_vec4 ball) {
    return bl_box_join(box, (bl_box){bl_float3_of(ball.xyz - ball.w), bl_float3_of(ball.xyz + ball.w)});
}

/* A B-spline's segment lies within the hull of its Bézier points, which is a third as long as that of its
 * own.
 */
static bl_box box_of_segment(const float *points, uint32_t start, uint32_t order) {
    bl_vec4 a = bl_control_point(points, start), b = bl_control_point(points, start + 1);
    if (order == 2) return with_ball(with_ball(BL_EMPTY_BOX, a), b);
    bl_vec4 c = bl_control_point(points, start + 2), d = bl_control_point(points, start + 3);
    bl_box inner = with_ball(with_ball(BL_EMPTY_BOX, (2 * b + c) / 3), (b + 2 * c) / 3);
    return with_ball(with_ball(inner, (a + 4 * b + c) / 6), (b + 4 * c + d) / 6);
}

/* As in Mitsuba, the whole has the box of the control points. */
static void measure(bl_object *object) {
    bl_curves *m = object->record;
    const float *points = BL_SLOT(object, control_points)->data;
    const uint32_t *starts = BL_SLOT(object, segment_indices)->data;
    bl_box *boxes = bl_slot_renew(BL_SLOT(object, boxes), m->segment_count, sizeof *boxes),
           all = BL_EMPTY_BOX;
    for (uint32_t i = 0; i < m->segment_count; i++) boxes[i] = box_of_segment(points, starts[i], m->order);
    for (uint32_t i = 0; i < m->control_point_count; i++) {
        bl_vec4 point = bl_control_point(points, i);
        if (!isfinite(bl_length(point.xyz) + bl_square(point.w)))
            bl_throw(BL_INVALID, "control point %u is too large or far away", i);
        all = with_ball(all, point);
    }
    m->lower = all.lower, m->upper = all.upper;
}

void bl_curves_update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    count_points(object);
    list_segments(object);
    measure(object);
}

bl_outline bl_curves_outline(const bl_object *object) {
    return (bl_outline){.count = ((const bl_curves *)object->record)->segment_count,
                        .boxes = BL_SLOT(object, boxes)->data};
}

/* Edited points become a new file, which is in the world already. */
void bl_curves_save(const bl_object *object, bl_writing *w) {
    const bl_curves *m = object->record;
    const bl_slot *points = BL_SLOT(object, control_points), *starts = BL_SLOT(object, segment_indices);
    if (!points->edited && !starts->edited) return;
    if (!m->segment_count) bl_throw(BL_UNSUPPORTED, "curves without a segment cannot be saved");
    bl_write_nothing(w, "to_world");
    bl_text file = {0};
    bl_curve_data data = {points->data, starts->data, m->control_point_count, m->segment_count};
    char *bytes =
        bl_curves_encode(&file, &data, m->order) == BL_OK ? bl_arena_alloc(w->arena, file.size, 1) : NULL;
    if (bytes) memcpy(bytes, file.data, file.size);
    size_t size = file.size;
    bl_text_clear(&file);
    if (!bytes) bl_rethrow(BL_NO_MEMORY);
    bl_write_file(w, points, ".txt", bytes, size);
}
