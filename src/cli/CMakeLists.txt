# Linked statically: the shared library's relocations would be paid at every start.
add_executable(backlight_command demo.c fit.c flags.c info.c main.c params.c render.c run.c show.c stage.c terminal.c)
# Nothing follows what #embed reads.
set(demo ${PROJECT_SOURCE_DIR}/examples/demo)
set_source_files_properties(demo.c PROPERTIES OBJECT_DEPENDS "${demo}/gallery.xml;${demo}/painting.png"
                                              COMPILE_OPTIONS -Wno-c23-extensions)
target_link_libraries(backlight_command PRIVATE bl_fit bl_extend)
target_link_options(backlight_command PRIVATE LINKER:--as-needed)
# With src/ off the include path, the command can use nothing but the public API.
set_target_properties(backlight_command PROPERTIES
  OUTPUT_NAME backlight
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
