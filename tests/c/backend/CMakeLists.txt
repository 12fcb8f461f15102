bl_test(backend SOURCES accesses.c arithmetic.c cache.c judge.c programs.c random.c
        USES bl_backend bl_test_programs)

add_executable(bench_backend EXCLUDE_FROM_ALL bench.c)
target_link_libraries(bench_backend PRIVATE bl_backend)
