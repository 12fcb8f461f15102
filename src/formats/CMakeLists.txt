pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET expat libdeflate libjpeg libpng zlib)

# Only OpenEXR's C core is linked: the C++ libraries that pkg-config lists with it are slow to load.
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
find_library(OPENEXR_CORE OpenEXRCore HINTS ${OPENEXR_LIBRARY_DIRS} REQUIRED)

bl_part(formats
  SOURCES description.c matrix.c number.c resolve.c srgb.c
          xml_element.c xml_names.c xml_read.c xml_upgrade.c xml_value.c xml_write.c
          mesh.c mesh_obj.c mesh_ply.c mesh_polygon.c mesh_serialized.c mesh_weld.c ply.c
          image.c image_hdr.c image_jpeg.c image_pfm.c image_png.c
          exr.c exr_channels.c exr_piz.c exr_read.c exr_write.c
  USES bl_base PkgConfig::FORMATS ${OPENEXR_CORE})
target_include_directories(bl_formats SYSTEM PRIVATE ${OPENEXR_INCLUDE_DIRS})
