pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET expat jansson libdeflate libjpeg libpng zlib)

# Only OpenEXR's C core is linked: the C++ libraries that pkg-config lists with it are slow to load.
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
find_library(OPENEXR_CORE OpenEXRCore HINTS ${OPENEXR_LIBRARY_DIRS} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c model/*.c)
bl_part(formats SOURCES ${sources} USES bl_base PkgConfig::FORMATS ${OPENEXR_CORE})
target_include_directories(bl_formats SYSTEM PRIVATE ${OPENEXR_INCLUDE_DIRS})
