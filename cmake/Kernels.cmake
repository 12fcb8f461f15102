# Kernel C at build time. docs/kernel-c.md gives the reasons for clang's flags.
include_guard(GLOBAL)

# The flags that preprocess kernel C, here and in backlight-cc.
function(bl_kernel_host_flags out)
  set(flags -std=c17 -D_GNU_SOURCE -DBL_KERNEL)
  # From glibc 2.38 on, Arm's <math.h> names SVE's types, which the target below lacks. Nothing uses them.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    list(APPEND flags -D__SVFloat32_t=int -D__SVFloat64_t=int -D__SVBool_t=int)
  endif()
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# The flags that turn preprocessed kernel C into bitcode, here and in backlight-cc.
function(bl_kernel_flags out)
  set(flags -std=c17 --target=nvptx64-nvidia-cuda -O1 -Xclang -disable-llvm-passes -fno-math-errno
            -ffp-contract=off -Xclang -disable-lifetime-markers -Xclang -fpreserve-vec3-type
            -funique-internal-linkage-names -g -Xclang -debug-info-kind=unused-types
            -fdebug-compilation-dir=.)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND NOT APPLE)
    list(APPEND flags -funsigned-char)
  endif()
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# bl_kernel_bitcode(output source [DEFINES name=value...]) adds the rule that makes what bl_import reads.
function(bl_kernel_bitcode output source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "DEFINES")
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  bl_kernel_host_flags(host)
  list(APPEND host ${arg_DEFINES} -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include)
  if(CMAKE_CROSSCOMPILING)
    list(APPEND host --target=${CMAKE_C_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT})
  endif()
  bl_kernel_flags(device)
  list(APPEND device -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
  # Warnings come from a run of their own: in preprocessed text every macro would set them off.
  add_custom_command(OUTPUT ${output} BYPRODUCTS ${output}.i
    COMMAND ${CMAKE_C_COMPILER} ${host} -Wall -Wextra -Wshadow -Wno-psabi -fsyntax-only ${source}
    COMMAND ${CMAKE_C_COMPILER} ${host} -MD -MF ${output}.d -MT ${output} -E ${source} -o ${output}.i
    COMMAND ${CMAKE_C_COMPILER} ${device} -w -emit-llvm -c ${output}.i -o ${output}
    DEPENDS ${source} DEPFILE ${output}.d
    COMMENT "Compiling kernel ${source}" VERBATIM)
endfunction()

# bl_embed_kernel(target symbol source [DEFINES name=value...]) gives `target`, which must be of the calling
# folder, a `const char symbol[]`: the text of the source's optimised IR, for bl_module_parse.
function(bl_embed_kernel target symbol source)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${symbol})
  bl_kernel_bitcode(${stem}.bc ${source} ${ARGN})
  add_custom_command(OUTPUT ${stem}.c
    COMMAND ${BL_EMBED} ${stem}.bc ${symbol} ${stem}.c
    DEPENDS ${BL_EMBED} ${stem}.bc
    COMMENT "Importing kernel ${symbol}" VERBATIM)
  target_sources(${target} PRIVATE ${stem}.c)
endfunction()

# bl_embed_folder(target name folder) embeds each C file there, and lists them as KERNEL(stem, symbol) rows
# in <name>.def.
function(bl_embed_folder target name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  set(rows "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    bl_embed_kernel(${target} bl_${name}_${stem}_ir ${source})
    string(APPEND rows "KERNEL(${stem}, bl_${name}_${stem}_ir)\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.def CONTENT "${rows}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
