set(support ${CMAKE_CURRENT_SOURCE_DIR}/../support)
add_library(bl_test_programs STATIC ${support}/program.c ${support}/program_control.c
            ${support}/program_memory.c ${support}/program_smooth.c ${support}/program_values.c)
target_link_libraries(bl_test_programs PUBLIC bl_ir bl_test_support)

bl_test(ir SOURCES fold.c interpret.c math.c random.c text.c verify.c USES bl_test_programs)
