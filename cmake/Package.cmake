# What other builds and package managers need: pkg-config files, find_package(BDMPI), the docs, and CPack.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/package)
foreach(name bdmpi.pc bdgraph.pc)
  configure_file(cmake/package/${name}.in ${package}/${name} @ONLY)
  install(FILES ${package}/${name} DESTINATION lib/pkgconfig)
endforeach()

install(TARGETS mpich_headers EXPORT BDMPI)
install(EXPORT BDMPI NAMESPACE BDMPI:: FILE BDMPITargets.cmake DESTINATION lib/cmake/BDMPI)
write_basic_package_version_file(${package}/BDMPIConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/package/BDMPIConfig.cmake ${package}/BDMPIConfigVersion.cmake DESTINATION lib/cmake/BDMPI)

install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/bdmpi)
install(DIRECTORY docs DESTINATION share/doc/bdmpi)
# The docs link to these as they lie in a checkout.
file(MAKE_DIRECTORY ${package}/doc/include)
file(CREATE_LINK ../../bdmpi/examples ${package}/doc/examples SYMBOLIC)
file(CREATE_LINK ../../../../include/bdgraph ${package}/doc/include/bdgraph SYMBOLIC)
install(DIRECTORY ${package}/doc/ DESTINATION share/doc/bdmpi)

if(BDMPI_JEMALLOC_NOTICE)
  install(FILES ${BDMPI_JEMALLOC_NOTICE} DESTINATION share/doc/bdmpi RENAME LICENSE.jemalloc)
endif()

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME bdmpi)
set(CPACK_PACKAGE_CONTACT "The BDMPI maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs MPI programs on data far larger than memory")
set(CPACK_PACKAGE_DESCRIPTION "A node's ranks take turns, and those that wait are paged to disk. Programs are
not edited, and need no root and no swap. With bdgraph for big graphs, and
bdprof for traces.")
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
# All but the component parquet, whose Arrow is no package of Debian's.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} bdmpi Unspecified /)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the libraries: the launcher, and what the compiler wrappers run and include.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "mpich (>= 4.0), libmpich-dev (>= 4.0), g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gfortran, bash-completion")

# The source archive has the report viewer ready-made, so that it builds without Node or a network.
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME bdmpi-${PROJECT_VERSION})
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")
configure_file(cmake/package/source.cmake.in ${package}/source.cmake @ONLY)
set(CPACK_INSTALL_SCRIPTS ${package}/source.cmake)
include(CPack)
