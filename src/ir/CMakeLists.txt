bl_part(ir SOURCES build.c copy.c eval.c fold.c ir.c launch.c math.c USES bl_base)
