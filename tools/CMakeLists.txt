bdmpi_sources(sources bdmpiexec/*.cpp)
add_executable(bdmpiexec ${sources})
target_link_libraries(bdmpiexec PRIVATE bdmpi_launch)
target_compile_definitions(bdmpiexec PRIVATE BDMPI_MPICH_MPIEXEC="${BDMPI_MPICH_MPIEXEC}")
add_dependencies(bdmpiexec bdmprun)
install(TARGETS bdmpiexec RUNTIME DESTINATION bin)

# A wrapper finds headers and libraries from its own place, in the build tree as in an installed prefix.
function(add_compiler_wrapper name language variable compiler)
  configure_file(compiler_wrapper.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} DESTINATION bin)
endfunction()

add_compiler_wrapper(bdmpicc C CC ${CMAKE_C_COMPILER})
add_compiler_wrapper(bdmpicxx C++ CXX ${CMAKE_CXX_COMPILER})
add_compiler_wrapper(bdmpic++ C++ CXX ${CMAKE_CXX_COMPILER})

install(DIRECTORY ${PROJECT_SOURCE_DIR}/man/man1 DESTINATION share/man)
