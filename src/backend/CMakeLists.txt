include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

bl_part(backend
  SOURCES cache.c codegen.c compile.c link.c program.c target.c
          lower/access.c lower/arithmetic.c lower/columns.c lower/function.c lower/lanes.c lower/memory.c
          lower/rows.c lower/tape.c lower/values.c
          cuda/card.c cuda/compile.c cuda/driver.c cuda/launch.c cuda/pool.c cuda/program.c cuda/tapes.c
          cuda/transfer.c cuda/work.c
          cuda/ptx/access.c cuda/ptx/arithmetic.c cuda/ptx/atomic.c cuda/ptx/convert.c cuda/ptx/function.c
          cuda/ptx/tape.c cuda/ptx/text.c cuda/ptx/views.c
  USES bl_passes bl_llvm PkgConfig::XXHASH m ${CMAKE_DL_LIBS})
# The cache tells one build of Backlight from another by this.
target_link_options(bl_backend PUBLIC "LINKER:--build-id")

# The helpers that generated code calls are compiled once for each instruction set. They save every register
# that they touch, so a call of memset or a vzeroupper would cost them dearly, and a tail call would skip the
# restoring.
function(bl_backend_runtime isa lanes)
  add_library(bl_backend_${isa} OBJECT runtime/general.c runtime/rows.c runtime/table.c)
  target_compile_definitions(bl_backend_${isa} PRIVATE BL_ISA=${isa} BL_LANES=${lanes})
  target_compile_options(bl_backend_${isa} PRIVATE -fno-builtin -fno-strict-aliasing -fno-vectorize
                         -fno-slp-vectorize -fno-unroll-loops -fno-optimize-sibling-calls
                         -Wno-excessive-regsave ${ARGN})
  target_sources(bl_backend PRIVATE $<TARGET_OBJECTS:bl_backend_${isa}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  bl_backend_runtime(avx512 16 -march=x86-64-v4 -mprefer-vector-width=512 -mno-vzeroupper)
  bl_backend_runtime(avx2 8 -march=x86-64-v3 -mno-vzeroupper)
  bl_backend_runtime(sse4 4 -march=x86-64-v2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  bl_backend_runtime(neon 4)
else()
  message(FATAL_ERROR "Backlight makes code for x86-64 and AArch64, not for ${CMAKE_SYSTEM_PROCESSOR}.")
endif()
