# Defines bl_llvm: the C API of the LLVM that matches the clang in use, linked statically and hidden, so that
# it cannot meet another LLVM in the same process.
include_guard(GLOBAL)

string(REGEX MATCH "^[0-9]+" llvm_major "${CMAKE_C_COMPILER_VERSION}")
file(REAL_PATH "${CMAKE_C_COMPILER}" clang_path)
cmake_path(GET clang_path PARENT_PATH clang_folder)
if(CMAKE_CROSSCOMPILING)
  set(clang_folder ${CMAKE_SYSROOT}/usr/lib/llvm-${llvm_major}/bin)
endif()
find_program(BL_LLVM_CONFIG NAMES llvm-config-${llvm_major} llvm-config NAMES_PER_DIR HINTS "${clang_folder}")
if(NOT BL_LLVM_CONFIG)
  message(FATAL_ERROR "Backlight needs LLVM ${llvm_major}'s development files; `make setup` installs them.")
endif()

function(bl_llvm_config out)
  execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${BL_LLVM_CONFIG}" ${ARGN}
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${text}")
  set(${out} ${words} PARENT_SCOPE)
endfunction()

bl_llvm_config(llvm_version --version)
if(NOT llvm_version MATCHES "^${llvm_major}\\.")
  message(FATAL_ERROR "${BL_LLVM_CONFIG} is LLVM ${llvm_version}, but the compiler is clang ${llvm_major}.")
endif()

# bl_llvm_library(name component...) defines an interface library of those LLVM components.
function(bl_llvm_library name)
  bl_llvm_config(headers --includedir)
  bl_llvm_config(archives --link-static --libfiles ${ARGN})
  bl_llvm_config(system --link-static --system-libs)
  # Parts of LLVM that we never reach use these, and they need not be installed.
  list(FILTER system EXCLUDE REGEX "z3|xml2")
  list(TRANSFORM archives REPLACE ".*/" "" OUTPUT_VARIABLE names)
  list(JOIN names ":" names)
  set(runtime stdc++)
  if(BL_SELF_CONTAINED)
    # A process has one shared libstdc++, and a package that was imported first may have brought an older one.
    set(runtime :libstdc++.a -static-libgcc)
    string(APPEND names :libstdc++.a)
  endif()
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${headers})
  target_link_libraries(${name} INTERFACE ${archives} ${system} ${runtime})
  target_link_options(${name} INTERFACE "LINKER:--exclude-libs=${names}" "LINKER:--as-needed")
endfunction()

bl_llvm_library(bl_llvm core analysis bitreader irreader passes nativecodegen)

# lld links these archives several times faster.
include(CheckLinkerFlag)
check_linker_flag(C -fuse-ld=lld BL_HAVE_LLD)
if(BL_HAVE_LLD)
  target_link_options(bl_llvm INTERFACE -fuse-ld=lld)
endif()
