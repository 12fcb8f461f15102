bl_test(bvh SOURCES building.c tracing.c walking.c world.c USES bl_bvh)
