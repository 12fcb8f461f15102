add_executable(fuzz fuzz.c)
target_link_libraries(fuzz PRIVATE bl_formats)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
