pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET jansson libdeflate libjpeg libpng zlib)

# auditwheel counts on the system's expat, which slim containers lack.
pkg_check_modules(EXPAT REQUIRED expat)
set(expat ${EXPAT_LINK_LIBRARIES})
if(BL_SELF_CONTAINED)
  set(expat :libexpat.a)
endif()

# Only OpenEXR's C core is linked: the C++ libraries that pkg-config lists with it are slow to load.
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
find_library(OPENEXR_CORE OpenEXRCore HINTS ${OPENEXR_LIBRARY_DIRS} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c model/*.c)
bl_part(formats SOURCES ${sources} USES bl_base PkgConfig::FORMATS ${expat} ${OPENEXR_CORE})
target_include_directories(bl_formats SYSTEM PRIVATE ${EXPAT_INCLUDE_DIRS} ${OPENEXR_INCLUDE_DIRS})
