# Targets: example_NAME (bin/examples/NAME in the build tree) and, for the tests, example_NAME_mpich.
function(add_example name)
  bdmpi_sources(sources ${ARGN})
  if(BDMPI_TESTS)
    set(twin MPICH_TWIN ${PROJECT_BINARY_DIR}/tests/mpich/examples/${name})
  endif()
  bdmpi_program(example_${name} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples/${name} ${twin} SOURCES ${sources})
endfunction()

add_example(hello hello.c)
add_example(ring ring.c)
add_example(pagerank pagerank/*.cpp)

include(GNUInstallDirs)
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DATADIR}/bdmpi/examples PATTERN CMakeLists.txt EXCLUDE)
