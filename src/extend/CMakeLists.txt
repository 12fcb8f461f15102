bl_part(extend SOURCES plugin.c workshop.c USES bl_plugins ${CMAKE_DL_LIBS})
target_include_directories(bl_extend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(bl_extend PRIVATE -Wno-c23-extensions)

# The library holds the headers that a plugin may include, so it needs no installed copy that could differ.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/include/*.h ${src}/base/*.h ${src}/formats/*.h ${src}/plugins/*.h)
set(rows "")
foreach(path IN LISTS headers)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
  string(REGEX REPLACE "^(src|include)/(.*)" "\\2" name ${name})
  string(APPEND rows "{\"${name}\", (const char *)(const unsigned char[]){\n#embed \"${path}\"\n, 0}},\n")
endforeach()
file(CONFIGURE OUTPUT headers.def CONTENT "${rows}")

# What a plugin's hooks may call: the functions that these declare.
set(rows "")
foreach(name base/memory.h base/status.h plugins/alias.h plugins/host.h plugins/object.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${src}/${name})
  file(READ ${src}/${name} text)
  string(REGEX MATCHALL "\n[_a-zA-Z][^(\n;]*[ *]bl_[a-z0-9_]+\\(" declarations "${text}")
  list(FILTER declarations EXCLUDE REGEX "static|typedef")
  list(TRANSFORM declarations REPLACE ".*[ *](bl_[a-z0-9_]+)\\($" "HOST(\\1)\n")
  string(APPEND rows ${declarations})
endforeach()
file(CONFIGURE OUTPUT host_functions.def CONTENT "${rows}")
