# A stand-in for NVIDIA's driver. It is the judge of the CUDA back end, so it links nothing of Backlight.
add_library(cuda_stand_in SHARED
  driver/contexts.c driver/copies.c driver/driver.c driver/launches.c driver/memory.c driver/settings.c
  driver/streams.c
  ptx/control.c ptx/forms.c ptx/grid.c ptx/layout.c ptx/read.c ptx/registers.c ptx/statement.c ptx/tokens.c)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(cuda_stand_in PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cuda_stand_in PRIVATE m)
# Its callers declare the same interface with types of other names, which UBSan takes for a mismatch.
target_compile_options(cuda_stand_in PRIVATE -fno-sanitize=function)
# It keeps its records until the process ends, as a driver does.
target_link_options(cuda_stand_in PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic)

# The handlers that work on whole registers, for one instruction set.
function(stand_in_handlers set)
  add_library(cuda_stand_in_${set} OBJECT ptx/accesses.c ptx/arithmetic.c)
  target_include_directories(cuda_stand_in_${set} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(cuda_stand_in_${set} PRIVATE INSTRUCTION_SET=${set})
  target_compile_options(cuda_stand_in_${set} PRIVATE -fno-strict-aliasing -Wno-psabi ${ARGN})
  target_link_libraries(cuda_stand_in PRIVATE cuda_stand_in_${set})
endfunction()

stand_in_handlers(portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT BL_SANITIZE)
  stand_in_handlers(avx2 -march=x86-64-v3)
  stand_in_handlers(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
  target_compile_definitions(cuda_stand_in PRIVATE HAS_X86_FORMS)
endif()

bl_test(stand_in SOURCES tests/card.c tests/kernels.c tests/order.c USES cuda_stand_in m)
