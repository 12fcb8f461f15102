bl_test(base SOURCES base.c)
