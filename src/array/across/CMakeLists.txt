bl_part(across SOURCES combine.c compress.c sort.c tile.c USES bl_ir)
