bl_test(fit SOURCES curve.c descent.c refusals.c saving.c studio.c USES bl_fit)
