# Each plugin with methods is compiled once more, natively, inside a file that registers them.
set(wrappers "")
function(wrap kind ir source)
  file(CONFIGURE OUTPUT ${ir}.c CONTENT
    "#define KIND ${kind}\n#define IR ${ir}\n#include \"plugins/native.h\"\n#include \"${source}\"\n")
  set(wrappers ${wrappers} ${CMAKE_CURRENT_BINARY_DIR}/${ir}.c PARENT_SCOPE)
endfunction()

wrap(shape bl_mesh_ir plugins/mesh/methods.c)
foreach(kind texture bsdf emitter shape sensor filter)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/plugins/${kind}s/*.c)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    file(STRINGS ${source} has_methods REGEX "^BL_PLUGIN\\(")
    if(has_methods)
      wrap(${kind} bl_${kind}_${name}_ir ${source})
    endif()
  endforeach()
endforeach()

bl_test(plugins SOURCES bsdfs.c emitters.c sensors.c shapes.c textures.c judge.c stage.c ${wrappers}
        USES bl_plugins)
