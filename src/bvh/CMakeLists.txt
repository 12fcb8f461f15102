# Wide vectors pass only between static functions, so their calling convention is of no concern.
add_compile_options(-Wno-psabi)

bl_part(bvh SOURCES build.c flatten.c refit.c split.c trace.c wide_plan.c USES bl_base)

# Traversal is compiled once for each instruction set; trace.c chooses among them.
function(bl_bvh_traversal isa)
  add_library(bl_bvh_${isa} OBJECT packet.c stream.c)
  target_compile_definitions(bl_bvh_${isa} PRIVATE BL_BVH_ISA=${isa})
  target_compile_options(bl_bvh_${isa} PRIVATE ${ARGN})
  target_sources(bl_bvh PRIVATE $<TARGET_OBJECTS:bl_bvh_${isa}>)
endfunction()

bl_bvh_traversal(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  bl_bvh_traversal(avx2 -mavx2 -mfma -mbmi -mbmi2)
  bl_bvh_traversal(avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mbmi -mbmi2)
endif()
