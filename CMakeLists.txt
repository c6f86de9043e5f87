cmake_minimum_required(VERSION 3.25)
project(gpuci-app VERSION 0.1.0 LANGUAGES CXX)

include(CTest)
include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/BackendScripts.cmake)

# Includes and links point one way: app -> views -> core -> remote.
add_subdirectory(resources)
add_subdirectory(remote)
add_subdirectory(core)
add_subdirectory(views)
add_subdirectory(app)
include(cmake/Packaging.cmake)
if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
