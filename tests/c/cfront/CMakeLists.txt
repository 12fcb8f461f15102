set(folder ${CMAKE_CURRENT_BINARY_DIR})

add_executable(generate_kernels generate.c)
add_custom_command(OUTPUT random.c COMMAND generate_kernels random.c DEPENDS generate_kernels)
set(header KERNEL_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/kernels/kernel.h")
set_source_files_properties(${folder}/random.c PROPERTIES COMPILE_DEFINITIONS ${header} COMPILE_OPTIONS -O0)
bl_kernel_bitcode(${folder}/random.bc ${folder}/random.c DEFINES ${header})
set(bitcode ${folder}/random.bc)

foreach(name arithmetic data flow interface other_half shapes)
  bl_kernel_bitcode(${folder}/${name}.bc kernels/${name}.c)
  list(APPEND bitcode ${folder}/${name}.bc)
endforeach()

foreach(case RANGE 1 18)
  bl_kernel_bitcode(${folder}/refused${case}.bc kernels/refused.c DEFINES CASE=${case})
  list(APPEND bitcode ${folder}/refused${case}.bc)
endforeach()

bl_test(cfront
  SOURCES agreement.c interface.c refusals.c shapes.c support.c
          kernels/arithmetic.c kernels/data.c kernels/flow.c ${folder}/random.c ${bitcode}
  USES bl_cfront bl_math_ir)
target_compile_definitions(test_cfront PRIVATE BITCODE_FOLDER="${folder}")
