bl_test(bvh SOURCES building.c tracing.c world.c USES bl_bvh)
