pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET expat zlib)

bl_part(formats
  SOURCES description.c matrix.c number.c resolve.c
          xml_element.c xml_names.c xml_read.c xml_upgrade.c xml_value.c xml_write.c
          mesh.c mesh_obj.c mesh_ply.c mesh_polygon.c mesh_serialized.c mesh_weld.c ply.c
  USES bl_base PkgConfig::FORMATS)
