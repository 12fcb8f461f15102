bl_part(passes SOURCES coalesce.c dce.c dump.c expand.c fold.c fuse.c inline.c pipeline.c promote.c USES bl_ir)
