if(TARGET bl_backend AND TARGET bl_math_ir)
  bl_test(passes SOURCES cut.c random.c shapes.c support.c USES bl_passes bl_backend bl_math_ir bl_test_programs)
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ad/CMakeLists.txt)
  add_subdirectory(ad)
endif()
