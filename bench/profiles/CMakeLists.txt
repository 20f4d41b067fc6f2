# Targets: bench_planter and bench_steps, in bench/profiles/ of the build tree.
add_library(bench_planter MODULE planter.c)
target_link_libraries(bench_planter PRIVATE mpich_headers ${CMAKE_DL_LIBS})
set_target_properties(bench_planter PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_NAME planter C_VISIBILITY_PRESET default)
bdmpi_program(bench_steps ${CMAKE_CURRENT_BINARY_DIR}/steps SOURCES steps.c)
