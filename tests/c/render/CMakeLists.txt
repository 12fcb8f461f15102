file(GLOB scene CONFIGURE_DEPENDS scene_*.c)
file(GLOB others CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM others ${scene})
bl_test(scene SOURCES ${scene} USES bl_render)
bl_test(render SOURCES ${others} USES bl_render)
set_tests_properties(render PROPERTIES COST 100) # the longest, so it starts first
