# backlight._native. It keeps to the limited API of Python 3.11, so one binary serves every later version.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(backlight_native MODULE ${sources})
target_compile_definitions(backlight_native PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(backlight_native PRIVATE bl_render bl_extend)
# Only the entry point leaves: PyTorch and JAX bring LLVMs of their own.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(backlight_native PRIVATE LINKER:--version-script=${exports},--as-needed)
# With src/ off the include path, the extension can use nothing but the public API.
set_target_properties(backlight_native PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include
  LINK_DEPENDS ${exports})
target_include_directories(backlight_native SYSTEM PRIVATE ${Python_INCLUDE_DIRS})

if(SKBUILD)
  install(TARGETS backlight_native DESTINATION backlight COMPONENT python)
else()
  # What pip would install beside the command, so that `backlight run` works in a build folder.
  file(CONFIGURE OUTPUT backlight-run CONTENT [=[#!/bin/sh
PYTHONPATH="@PROJECT_SOURCE_DIR@/python${PYTHONPATH:+:$PYTHONPATH}" exec "@Python_EXECUTABLE@" -m backlight run "$@"
]=] @ONLY)
  file(COPY ${CMAKE_CURRENT_BINARY_DIR}/backlight-run DESTINATION ${PROJECT_BINARY_DIR}/bin
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endif()
