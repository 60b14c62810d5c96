# The package that find_package(gromov) loads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/gromov)
write_basic_package_version_file(gromovConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS gromov EXPORT gromovTargets)
install(DIRECTORY include/gromov DESTINATION include)
install(EXPORT gromovTargets NAMESPACE gromov:: DESTINATION ${package_directory})
install(FILES cmake/gromovConfig.cmake ${PROJECT_BINARY_DIR}/gromovConfigVersion.cmake
        DESTINATION ${package_directory})
