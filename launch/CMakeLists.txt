# What bdmpiexec, bdmprun and bdgraph share. It does not load MPICH.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bdmpi_launch STATIC ${sources})
target_link_libraries(bdmpi_launch PUBLIC bdmpi_common PRIVATE ${BDMPI_ELF_LIBRARY})
set_source_files_properties(process/preload.cpp PROPERTIES
  COMPILE_DEFINITIONS BDMPI_SOVERSION="${PROJECT_VERSION_MAJOR}")
