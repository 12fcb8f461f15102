bl_part(passes SOURCES coalesce.c dce.c dump.c expand.c fold.c fuse.c inline.c pipeline.c promote.c USES bl_ir)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ad/CMakeLists.txt)
  add_subdirectory(ad)
endif()
