/* A medium whose extinction is the same everywhere. Its albedo may vary. */
#include "plugins/media/medium.h"

#define FIELDS(X) BL_MEDIUM_FIELDS(X)
BL_RECORD(homogeneous, FIELDS);
BL_MEDIUM_METHODS(homogeneous)

BL_METHOD(bl_spectrum, majorant, homogeneous m, bl_speck at) { return extinction(&m, at); }

BL_METHOD(bl_stretch, stretch, homogeneous m, bl_ray ray) {
    (void)m, (void)ray;
    return (bl_stretch){-INFINITY, INFINITY};
}

static void configure(bl_object *object, bl_reading *r) {
    bl_medium_configure(object, r);
    object->flags |= BL_MEDIUM_HOMOGENEOUS;
}

BL_PLUGIN(medium, homogeneous, .doc = "A medium of even density, without bounds of its own",
          .also = BL_MEDIUM_ALSO, .configure = configure);
