file(GLOB sources CONFIGURE_DEPENDS card/*.c scene/*.c bake/*.c calls/*.c driver/*.c)
bl_part(render SOURCES ${sources} USES bl_plugins bl_formats bl_ad bl_context bl_bvh bl_math_ir)

bl_embed_folder(bl_render kernels kernels)
bl_embed_folder(bl_render entries entries)
bl_embed_folder(bl_render defaults ${PROJECT_SOURCE_DIR}/src/plugins/defaults)
