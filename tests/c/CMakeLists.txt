pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(bl_test_support STATIC support/failing.c support/harness.c)
target_include_directories(bl_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bl_test_support PUBLIC bl_base PkgConfig::CMOCKA)

add_custom_target(c_tests)

# bl_test(name SOURCES file... USES library...) defines the test program test_<name>.
function(bl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${arg_USES} bl_test_support)
  add_dependencies(c_tests test_${name})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

foreach(part IN LISTS BL_PARTS)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
