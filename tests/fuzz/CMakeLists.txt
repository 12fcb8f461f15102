set(fit ${PROJECT_SOURCE_DIR}/src/fit)
add_executable(fuzz checkpoint.c fuzz.c parsers.c ${fit}/checkpoint.c ${fit}/curve.c)
target_link_libraries(fuzz PRIVATE bl_formats bl_ir)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
