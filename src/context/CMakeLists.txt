bl_part(context SOURCES context.c info.c reasons.c USES bl_backend)
