# What `cmake --install` lays out, and CPack's .deb and tarball. The program carries all else inside it.
set(package ${PROJECT_SOURCE_DIR}/resources/package)
set(macros ${PROJECT_SOURCE_DIR}/kernels/harness/include)
set(man_page ${PROJECT_BINARY_DIR}/gpuci-app.1)

add_custom_command(OUTPUT ${man_page}
    COMMAND ${package}/write-man-page $<TARGET_FILE:gpuci-app> ${man_page}
    DEPENDS gpuci-app ${package}/write-man-page ${package}/gpuci-app.1.in
    VERBATIM)
add_custom_target(man_page ALL DEPENDS ${man_page})

install(TARGETS gpuci-app)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${macros}/gpuci.h ${macros}/gpuci_prelude.h TYPE INCLUDE)
install(FILES ${package}/gpuci-app.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${package}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gpuci-app)
install(FILES resources/icons/gpuci-app.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES resources/gpuci.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuci-app)
install(DIRECTORY kernels/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/gpuci-app USE_SOURCE_PERMISSIONS PATTERN .gpuci EXCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The gpuci-app project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "time GPU kernels across machines, and catch regressions")
set(CPACK_PACKAGE_DESCRIPTION "Runs CUDA, Triton, HIP and OpenCL kernels locally or over SSH, checks their output,\nand compares them with baselines, in a window or in CI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded or started at run time, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libqt6sql6-sqlite, qt6-qpa-plugins, fonts-dejavu-core, openssh-client, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, g++, ocl-icd-opencl-dev, pocl-opencl-icd")
include(CPack)
