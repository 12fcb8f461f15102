# Each folder here is one test program.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  file(GLOB own CONFIGURE_DEPENDS ${folder}/*.c)
  bl_test(array_${folder} SOURCES ${own} USES bl_array)
endforeach()

target_compile_definitions(test_array_graph PRIVATE STAND_IN="$<TARGET_SONAME_FILE:cuda_stand_in>")
add_dependencies(test_array_graph cuda_stand_in)
