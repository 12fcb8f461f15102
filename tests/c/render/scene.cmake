bl_test(scene SOURCES scene_editing.c scene_loading.c scene_saving.c scene_support.c USES bl_render)
