bl_part(extend SOURCES c_file.c plugin.c workshop.c USES bl_plugins ${CMAKE_DL_LIBS})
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
  # Nothing follows what #embed reads, so a hash of it goes beside it.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(MD5 ${path} hash)
  string(APPEND rows "/* ${hash} */ {\"${name}\", (const char *)(const unsigned char[]){\n#embed \"${path}\"\n, 0}},\n")
endforeach()
file(CONFIGURE OUTPUT headers.def CONTENT "${rows}")

# What a plugin's hooks may call: the functions that these declare, but for those of kernel C.
list(FILTER headers INCLUDE REGEX "/src/(plugins/.*|base/(memory|status)\\.h)$")
set(rows "")
foreach(path IN LISTS headers)
  file(READ ${path} text)
  string(REGEX MATCHALL "\n[_a-zA-Z][^(\n;=]*[ *]bl_[a-z0-9_]+\\([^;{[]*" declarations "${text}")
  list(FILTER declarations EXCLUDE REGEX "^\n(static|typedef)|BL_NAMED")
  list(TRANSFORM declarations REPLACE "^[^(]*[ *](bl_[a-z0-9_]+)\\(.*" "HOST(\\1)\n")
  list(APPEND rows ${declarations})
endforeach()
list(REMOVE_DUPLICATES rows)
list(JOIN rows "" rows)
file(CONFIGURE OUTPUT host_functions.def CONTENT "${rows}")
