bdmpi_sources(sources bdmpiexec/*.cpp)
add_executable(bdmpiexec ${sources})
target_link_libraries(bdmpiexec PRIVATE bdmpi_launch)
target_compile_definitions(bdmpiexec PRIVATE BDMPI_MPICH_MPIEXEC="${BDMPI_MPICH_MPIEXEC}")
add_dependencies(bdmpiexec bdmprun)
install(TARGETS bdmpiexec RUNTIME DESTINATION bin)

cmake_path(GET BDMPI_MPICH_MPIEXEC PARENT_PATH mpich_programs)
find_program(BDMPI_HYDRA_PROXY hydra_pmi_proxy PATHS ${mpich_programs} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_executable(hydra_pmi_proxy bdmpiexec/proxy.c)
target_compile_definitions(hydra_pmi_proxy PRIVATE BDMPI_HYDRA_PROXY="${BDMPI_HYDRA_PROXY}")
set_target_properties(hydra_pmi_proxy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bdmpi)
add_dependencies(bdmpiexec hydra_pmi_proxy)
install(TARGETS hydra_pmi_proxy RUNTIME DESTINATION lib/bdmpi)

# It is linked to MPICH, so that the one binary runs under either launcher.
bdmpi_sources(sources bdgraph/*.cpp)
add_executable(bdgraph_command ${sources})
target_link_libraries(bdgraph_command PRIVATE bdgraph_core bdmpi_launch mpich)
set_target_properties(bdgraph_command PROPERTIES OUTPUT_NAME bdgraph INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(bdgraph_command bdmpiexec)
install(TARGETS bdgraph_command RUNTIME DESTINATION bin)
configure_file(bdgraph/fit_trees.py ${PROJECT_BINARY_DIR}/share/bdgraph/fit_trees.py COPYONLY)
install(FILES bdgraph/fit_trees.py DESTINATION share/bdgraph)

if(BDMPI_ARROW_INCLUDE_DIR AND BDMPI_ARROW_LIBRARY AND BDMPI_PARQUET_LIBRARY)
  bdmpi_sources(sources bdgraph-tables/*.cpp)
  add_executable(bdgraph-tables ${sources})
  target_include_directories(bdgraph-tables PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(bdgraph-tables SYSTEM PRIVATE ${BDMPI_ARROW_INCLUDE_DIR})
  # Arrow's prefix may have a newer C++ runtime, which it needs.
  cmake_path(GET BDMPI_ARROW_LIBRARY PARENT_PATH arrow_libraries)
  target_link_directories(bdgraph-tables PRIVATE ${arrow_libraries})
  target_link_libraries(bdgraph-tables PRIVATE ${BDMPI_PARQUET_LIBRARY} ${BDMPI_ARROW_LIBRARY})
  set_target_properties(bdgraph-tables PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/bdmpi)
  add_dependencies(bdgraph_command bdgraph-tables)
  install(TARGETS bdgraph-tables RUNTIME DESTINATION libexec/bdmpi COMPONENT parquet)
endif()

# The Python package needs nothing more.
if(SKBUILD)
  return()
endif()

add_subdirectory(bdprof/viewer)
bdmpi_sources(sources bdprof/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|otf2)\\.cpp$")
add_library(bdprof_lib STATIC ${sources})
target_link_libraries(bdprof_lib PUBLIC bdmpi_common ${BDMPI_FMT} nlohmann_json::nlohmann_json
  ${BDMPI_SQLITE_LIBRARY} ZLIB::ZLIB ${BDMPI_ZSTD_LIBRARY} ${BDMPI_DW_LIBRARY})
if(BDMPI_HAS_OTF2)
  target_sources(bdprof_lib PRIVATE bdprof/otf2.cpp)
  target_link_libraries(bdprof_lib PUBLIC ${BDMPI_OTF2_LIBRARY})
  target_compile_definitions(bdprof_lib PUBLIC BDMPI_HAS_OTF2)
endif()
add_executable(bdprof bdprof/main.cpp)
target_link_libraries(bdprof PRIVATE bdprof_lib)
install(TARGETS bdprof RUNTIME DESTINATION bin)

# A wrapper finds headers and libraries from its own place, in the build tree as in an installed prefix.
function(add_compiler_wrapper name language variable compiler)
  configure_file(compiler_wrapper.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} DESTINATION bin)
endfunction()

set(BDMPI_WRAPPED_CC ${CMAKE_C_COMPILER} CACHE STRING "The compiler that bdmpicc runs")
set(BDMPI_WRAPPED_CXX ${CMAKE_CXX_COMPILER} CACHE STRING "The compiler that bdmpicxx runs")
add_compiler_wrapper(bdmpicc C CC ${BDMPI_WRAPPED_CC})
add_compiler_wrapper(bdmpicxx C++ CXX ${BDMPI_WRAPPED_CXX})
add_compiler_wrapper(bdmpic++ C++ CXX ${BDMPI_WRAPPED_CXX})
set(tools mpicc=bdmpicc mpicxx=bdmpicxx mpic++=bdmpicxx mpiCC=bdmpicxx mpiexec=bdmpiexec mpirun=bdmpiexec)

# Fortran programs use MPICH's own bindings, which call the C interface.
if(BDMPI_FORTRAN_COMPILER AND BDMPI_MPICH_FORTRAN_LIBRARY)
  set(fortran_library ${BDMPI_MPICH_FORTRAN_LIBRARY})
  string(REGEX REPLACE "^.*/lib([a-z]+)[^/]*$" "\\1" fortran_name ${fortran_library})
  string(REPLACE fort "" mpich_name ${fortran_name})
  add_compiler_wrapper(bdmpifort Fortran FC ${BDMPI_FORTRAN_COMPILER})
  list(APPEND tools mpifort=bdmpifort mpif90=bdmpifort mpif77=bdmpifort)
else()
  message(WARNING "bdmpifort is left out: it needs gfortran and MPICH's Fortran library")
endif()

# The tools under their usual names, for build systems that are given an MPI's folder.
set(usual_names ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bdmpi/bin)
file(MAKE_DIRECTORY ${usual_names})
foreach(tool IN LISTS tools)
  string(REPLACE = ";" names ${tool})
  list(POP_FRONT names usual ours)
  file(CREATE_LINK ../../../bin/${ours} ${usual_names}/${usual} SYMBOLIC)
endforeach()
install(DIRECTORY ${usual_names} DESTINATION lib/bdmpi)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/man/man1 ${PROJECT_SOURCE_DIR}/man/man3 DESTINATION share/man)
foreach(command bdmpiexec bdmprun bdgraph bdprof)
  install(FILES completion/bdmpi.bash DESTINATION share/bash-completion/completions RENAME ${command})
endforeach()
