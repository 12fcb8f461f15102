# The shared library, and what `cmake --install` and the wheel hold.
include(GNUInstallDirs)

# The parts that define public calls go in as objects, since the linker takes from an archive only what is
# already called. They bring the other parts with them.
set(public_parts bl_base bl_formats bl_context bl_array bl_plugins bl_extend bl_render bl_fit)
list(TRANSFORM public_parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(backlight SHARED ${objects})
target_link_libraries(backlight PRIVATE ${public_parts})
# Only BL_API leaves. LLVM above all must stay inside: the host program may have loaded another.
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(backlight PRIVATE LINKER:--version-script=${exports},--no-undefined,--as-needed)
set_target_properties(backlight PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${exports})

# The .pc file finds the prefix from its own place, so `--prefix` can still choose it at install time.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/backlight.pc.in backlight.pc @ONLY)

install(TARGETS backlight COMPONENT library)
install(DIRECTORY include/backlight TYPE INCLUDE COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/backlight.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)

if(SKBUILD)
  # pip puts the program itself on PATH, so that no Python starts in front of it.
  install(TARGETS backlight_command backlight_cc DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT command)
  # auditwheel moves the programs among the packages, so their header is in both places.
  foreach(root ${SKBUILD_DATA_DIR} backlight)
    install(FILES include/backlight/autodiff.h DESTINATION ${root}/include/backlight COMPONENT command)
  endforeach()
else()
  install(TARGETS backlight_command backlight_cc COMPONENT command)
endif()
