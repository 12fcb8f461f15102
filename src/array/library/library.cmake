bl_embed_kernel(bl_array bl_library_ir library/special.c)
