if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ad/CMakeLists.txt)
  add_subdirectory(ad)
endif()
