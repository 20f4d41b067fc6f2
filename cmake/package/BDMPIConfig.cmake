# find_package(BDMPI) gives BDMPI::bdmpi, BDMPI::bdgraph, and in BDMPI_EXECUTABLE the path of bdmpiexec.
include("${CMAKE_CURRENT_LIST_DIR}/BDMPITargets.cmake")
get_filename_component(BDMPI_EXECUTABLE "${CMAKE_CURRENT_LIST_DIR}/../../../bin/bdmpiexec" ABSOLUTE)
