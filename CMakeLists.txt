cmake_minimum_required(VERSION 3.22)
include(cmake/Toolchain.cmake)
project(backlight VERSION 0.1.0 LANGUAGES C CXX)

option(BL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BL_TESTS "Build the C tests" ON)
set(BL_PARTS base formats ir passes cfront backend bvh plugins render fit cli
    CACHE STRING "The folders of src/ to build; each depends only on those before it")

include(cmake/Parts.cmake)

foreach(part IN LISTS BL_PARTS)
  add_subdirectory(src/${part})
endforeach()

if(BL_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()

if("cli" IN_LIST BL_PARTS AND NOT BL_SANITIZE)
  include(cmake/Install.cmake)
endif()
