# Builds the MPI programs of the examples and the tests.

# bdmpi_program(<target> <path> [MPICH_TWIN <path>] SOURCES <file>... [LIBRARIES <target>...])
#
# Links the sources against libbdmpi. With MPICH_TWIN, <target>_mpich links the very same object files
# against MPICH, so that a test which compares the two compares nothing but the runtimes.
function(bdmpi_program target path)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" MPICH_TWIN "SOURCES;LIBRARIES")
  add_library(${target}_objects OBJECT ${arg_SOURCES})
  target_link_libraries(${target}_objects PRIVATE ${arg_LIBRARIES})
  if(arg_MPICH_TWIN)
    target_link_libraries(${target}_objects PRIVATE mpich_headers)
    _bdmpi_link(${target}_mpich ${arg_MPICH_TWIN} ${target}_objects mpich ${arg_LIBRARIES})
  else()
    target_link_libraries(${target}_objects PRIVATE bdmpi)
  endif()
  _bdmpi_link(${target} ${path} ${target}_objects bdmpi ${arg_LIBRARIES})
endfunction()

function(_bdmpi_link target path objects runtime)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET path FILENAME name)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE ${objects} ${ARGN} ${runtime} Threads::Threads m ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME ${name})
endfunction()
