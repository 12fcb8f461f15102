include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Kernels.cmake)

bl_part(cfront
  SOURCES builtin.c call.c choice.c debug.c flatten.c graph.c import.c importer.c instruction.c intrinsic.c
          layout.c local_pointers.c loops.c memory.c narrow.c prepare.c split.c structure.c table.c values.c
  USES bl_passes bl_llvm)

add_executable(bl_embed embed.c)
target_link_libraries(bl_embed PRIVATE bl_cfront)

add_library(bl_math_ir STATIC)
bl_embed_kernel(bl_math_ir bl_math_ir ../ir/math.c)
