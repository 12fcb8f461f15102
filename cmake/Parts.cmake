# Compiler flags, and how a folder of src/ becomes a library.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR CMAKE_C_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "Backlight needs clang 19 or later; `make setup` installs it.")
endif()

find_package(PkgConfig REQUIRED)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")

add_compile_definitions(_GNU_SOURCE)
# No contraction: the interpreter must round exactly as generated code does.
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla -ffp-contract=off -fno-math-errno
                    -ffunction-sections -fdata-sections "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
add_link_options(-Wl,--gc-sections)
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

if(BL_SANITIZE)
  add_compile_options(-O1 -fsanitize=${BL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BL_SANITIZE})
endif()

if(BL_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# bl_part(name SOURCES file... USES library...) defines the static library bl_<name>.
function(bl_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(bl_${name} STATIC ${arg_SOURCES})
  target_link_libraries(bl_${name} PUBLIC ${arg_USES})
endfunction()
