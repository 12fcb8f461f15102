file(GLOB sources CONFIGURE_DEPENDS *.c graph/*.c across/*.c)
bl_part(array SOURCES ${sources} USES bl_context bl_ad bl_math_ir)

# The special functions are kernel C, which that folder embeds into bl_array.
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/library/library.cmake)
  include(library/library.cmake)
endif()
