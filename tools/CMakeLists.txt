bdmpi_sources(sources bdmpiexec/*.cpp)
add_executable(bdmpiexec ${sources})
target_link_libraries(bdmpiexec PRIVATE bdmpi_launch)
target_compile_definitions(bdmpiexec PRIVATE BDMPI_MPICH_MPIEXEC="${BDMPI_MPICH_MPIEXEC}")
add_dependencies(bdmpiexec bdmprun)
install(TARGETS bdmpiexec RUNTIME DESTINATION bin)

# The wrapper in the build tree also looks in the checkout for headers; the installed one does not.
function(add_compiler_wrapper name language variable compiler)
  set(permissions FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)
  set(source_include "")
  configure_file(compiler_wrapper.sh.in ${CMAKE_CURRENT_BINARY_DIR}/install/${name} @ONLY ${permissions})
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/install/${name} DESTINATION bin)
  set(source_include ${PROJECT_SOURCE_DIR}/include)
  configure_file(compiler_wrapper.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY ${permissions})
endfunction()

add_compiler_wrapper(bdmpicc C CC ${CMAKE_C_COMPILER})
add_compiler_wrapper(bdmpicxx C++ CXX ${CMAKE_CXX_COMPILER})
add_compiler_wrapper(bdmpic++ C++ CXX ${CMAKE_CXX_COMPILER})

install(DIRECTORY ${PROJECT_SOURCE_DIR}/man/man1 DESTINATION share/man)

# GUARD: until both the scheduler and the link are here to be linked.
bdmpi_sources(have_scheduler ../bdmprun/schedule/*.cpp)
bdmpi_sources(have_link ../bdmprun/link/*.cpp)
if(NOT have_scheduler OR NOT have_link)
  set_target_properties(bdmprun bdmpiexec PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
