include(scene.cmake)
