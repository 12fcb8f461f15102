include(scene.cmake)

bl_part(render
  SOURCES bake.c classes.c code.c film.c geometry.c gradient.c pass.c render.c specialise.c
          wavefront.c ${BL_SCENE_SOURCES}
  USES bl_plugins bl_formats bl_ad bl_context bl_bvh bl_math_ir)

bl_embed_kernel(bl_render bl_queries_ir kernels/queries.c)
bl_embed_kernel(bl_render bl_samples_ir kernels/samples.c)
