include(scene.cmake)
bl_test(render SOURCES gradients.c pictures.c studio.c USES bl_render)
