set(BL_SCENE_SOURCES load.c params.c params_edit.c save.c)
