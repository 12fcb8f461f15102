find_package(ZLIB REQUIRED)
bl_part(fit SOURCES adam.c canvas.c checkpoint.c curve.c fit.c loss.c meshes.c poses.c preview.c report.c save.c unknowns.c
        USES bl_render bl_formats bl_base ZLIB::ZLIB)
