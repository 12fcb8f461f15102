include(${PROJECT_SOURCE_DIR}/cmake/LLVM.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Kernels.cmake)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
bl_llvm_library(bl_llvm_linker bitwriter linker)

# The library is embedded as bitcode. Without builtins its memcpy would call itself, and the limited range keeps
# its complex products from doing so.
set(library "")
foreach(stem runtime slopes replacements)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/library/${stem}.c)
  add_custom_command(OUTPUT ${stem}.bc
    COMMAND ${CMAKE_C_COMPILER} -std=c17 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/src -Wall -fPIC -O1
            -Xclang -disable-llvm-passes -fno-math-errno -ffp-contract=off -fcx-limited-range
            -U_FORTIFY_SOURCE -emit-llvm -c ${source} -o ${stem}.bc
    DEPENDS ${source} library/library.h
    COMMENT "Compiling ${stem}.c to bitcode" VERBATIM)
  list(APPEND library ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc)
endforeach()
set_source_files_properties(embedded.c PROPERTIES OBJECT_DEPENDS "${library}")

file(GLOB sources CONFIGURE_DEPENDS *.c driver/*.c host/*.c bridge/*.c flow/*.c shadow/*.c)
add_executable(backlight_cc ${sources} ${library})
target_link_libraries(backlight_cc PRIVATE bl_ad bl_cfront bl_llvm_linker bl_llvm PkgConfig::XXHASH)
target_compile_options(backlight_cc PRIVATE -Wno-missing-field-initializers)
set_target_properties(backlight_cc PROPERTIES
  OUTPUT_NAME backlight-cc
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

string(REGEX MATCH "^[0-9]+" clang_major "${CMAKE_C_COMPILER_VERSION}")
bl_kernel_host_flags(host_flags)
list(JOIN host_flags "\", \"" host_flags)
bl_kernel_flags(kernel_flags)
list(JOIN kernel_flags "\", \"" kernel_flags)
file(CONFIGURE OUTPUT configuration.h CONTENT [[
#define CC_CLANG_PATH "${CMAKE_C_COMPILER}"
#define CC_CLANG_MAJOR "${clang_major}"
#define CC_KERNEL_HOST_FLAGS "${host_flags}"
#define CC_KERNEL_FLAGS "${kernel_flags}"
#define CC_LIBRARY_FOLDER "${CMAKE_CURRENT_BINARY_DIR}"
]])
target_include_directories(backlight_cc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The program looks for its header in ../include, in the build folder as when it is installed.
configure_file(${PROJECT_SOURCE_DIR}/include/backlight/autodiff.h
               ${PROJECT_BINARY_DIR}/include/backlight/autodiff.h COPYONLY)
