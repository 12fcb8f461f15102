bl_part(context SOURCES context.c info.c USES bl_backend)
