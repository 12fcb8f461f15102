# The whole of OpenEXR, to make and judge files independently of our reader.
pkg_check_modules(OPENEXR_JUDGE REQUIRED IMPORTED_TARGET OpenEXR)

bl_test(formats
  SOURCES files.c numbers.c description.c xml.c xml_errors.c obj.c ply.c serialized.c models.c
          images.c exr.c png_jpeg.c pfm_hdr.c properties.c
  USES bl_formats PkgConfig::OPENEXR_JUDGE)
