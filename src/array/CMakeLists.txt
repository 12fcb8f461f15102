file(GLOB sources CONFIGURE_DEPENDS *.c graph/*.c across/*.c launch/*.c smoothing/*.c spatial/*.c)
bl_part(array SOURCES ${sources} USES bl_context bl_bvh bl_ad bl_math_ir)

bl_embed_kernel(bl_array bl_library_ir library/special.c)
bl_embed_folder(bl_array builtins launch/builtins)
