bl_part(passes
  SOURCES coalesce.c cut.c dce.c divergence.c dump.c expand.c fold.c fuse.c inline.c pipeline.c promote.c
          regular.c vectorise.c vectorise_memory.c widen.c
  USES bl_ir)

add_subdirectory(ad)
