bl_test(backend SOURCES accesses.c arithmetic.c cache.c judge.c programs.c random.c
        USES bl_backend bl_test_programs)

bl_test(cuda SOURCES cuda/accesses.c cuda/arithmetic.c cuda/atomics.c cuda/card.c cuda/memory.c cuda/programs.c
        cuda/random.c cuda/tapes.c judge.c USES bl_context bl_math_ir bl_test_programs)
# A program of its own, since it must not have loaded a driver when it forks.
bl_test(cuda_start SOURCES cuda/card.c cuda/start.c judge.c USES bl_backend bl_test_programs)
foreach(test IN ITEMS test_cuda test_cuda_start)
  target_compile_definitions(${test} PRIVATE STAND_IN="$<TARGET_SONAME_FILE:cuda_stand_in>")
  add_dependencies(${test} cuda_stand_in)
endforeach()

add_executable(bench_backend EXCLUDE_FROM_ALL bench.c)
target_link_libraries(bench_backend PRIVATE bl_backend)
