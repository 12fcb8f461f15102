bl_test(ad SOURCES lean.c ops.c programs.c random.c refusals.c subject.c USES bl_ad bl_test_programs)
