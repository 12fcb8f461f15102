# Each C file in a kind's folder is the plugin of its name. One that says BL_PLUGIN has methods, and so is
# also compiled as kernel C.
include(${PROJECT_SOURCE_DIR}/cmake/Kernels.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.c mesh/*.c)
list(FILTER sources EXCLUDE REGEX "/mesh/(methods|on_arrays).c$")
bl_part(plugins SOURCES ${sources} USES bl_formats bl_array m)
bl_embed_kernel(bl_plugins bl_texture_bands_ir bands.c)
bl_embed_kernel(bl_plugins bl_mesh_ir mesh/methods.c)
bl_embed_kernel(bl_plugins bl_mesh_on_arrays_ir mesh/on_arrays.c)

set(rows "")
foreach(kind texture volume bsdf emitter shape sensor filter integrator film sampler medium phase)
  string(REPLACE mediums media folder ${kind}s)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.c)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    string(APPEND rows "PLUGIN(${kind}, ${name})\n")
    target_sources(bl_plugins PRIVATE ${source})
    file(STRINGS ${source} has_methods REGEX "^BL_PLUGIN\\(")
    if(has_methods)
      bl_embed_kernel(bl_plugins bl_${kind}_${name}_ir ${source})
    endif()
  endforeach()
endforeach()

file(CONFIGURE OUTPUT plugins.def CONTENT "${rows}")
target_include_directories(bl_plugins PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
