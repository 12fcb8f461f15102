bl_part(ad SOURCES activity.c ad.c depend.c forward.c program.c record.c reverse.c rules.c saving.c
        USES bl_passes)
