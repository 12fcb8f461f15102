cmake_minimum_required(VERSION 3.22)
include(cmake/Toolchain.cmake)
project(backlight VERSION 0.1.0 LANGUAGES C CXX)

set(BL_SANITIZE "" CACHE STRING "The sanitizers to build with, as clang names them")
option(BL_FUZZ "With BL_SANITIZE, build the parsers' fuzzer" OFF)
set(BL_EMBED bl_embed CACHE STRING "The importer of kernel C; another build's spares running it emulated or sanitized")
option(BL_SELF_CONTAINED "Link the C++ runtime and expat statically, as the wheel does" OFF)
option(BL_TESTS "Build the C tests" ON)
option(BL_PYTHON "Build the Python extension" ON)
# The folders of src/ to build; each depends only on those before it. -DBL_PARTS chooses fewer. The default
# stays out of the cache, so that an existing build folder picks up a new part.
if(NOT BL_PARTS)
  set(BL_PARTS base formats ir passes cfront backend context bvh array plugins extend render fit cc cli)
endif()

include(cmake/Parts.cmake)

foreach(part IN LISTS BL_PARTS)
  add_subdirectory(src/${part})
endforeach()

if(BL_PYTHON AND "render" IN_LIST BL_PARTS AND NOT BL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(python/native)
endif()

if(BL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

if(BL_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
  add_subdirectory(tests/cuda)
endif()

if("cli" IN_LIST BL_PARTS AND NOT BL_SANITIZE)
  include(cmake/Install.cmake)
endif()
