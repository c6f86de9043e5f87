gpuci_add_layer(gpuci_remote)
target_link_libraries(gpuci_remote
    PUBLIC CURL::libcurl Qt6::Core fmt::fmt Threads::Threads
    PRIVATE LibArchive::LibArchive PkgConfig::libssh2)

file(GLOB scripts CONFIGURE_DEPENDS scripts/*.sh)
qt_add_resources(gpuci_remote supervisor PREFIX /remote BASE ${CMAKE_CURRENT_SOURCE_DIR}/scripts FILES ${scripts})
