bl_part(context SOURCES context.c USES bl_backend)
