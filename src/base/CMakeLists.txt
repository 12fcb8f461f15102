find_package(Threads REQUIRED)
bl_part(base SOURCES arena.c file.c memory.c ordered.c pool.c profile.c profile_text.c status.c text.c
  USES Threads::Threads m)
target_compile_definitions(bl_base PRIVATE BL_VERSION="${PROJECT_VERSION}")
