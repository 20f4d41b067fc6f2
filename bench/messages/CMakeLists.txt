# Targets: bench_messages, bench_messages_mpich, bench_growth and bench_handoff, in bench/messages/ of the build tree.
set(folder ${CMAKE_CURRENT_BINARY_DIR})
bdmpi_program(bench_messages ${folder}/messages MPICH_TWIN ${folder}/messages_mpich SOURCES messages.c)
bdmpi_program(bench_growth ${folder}/growth SOURCES growth.c)
add_executable(bench_handoff handoff.c)
set_target_properties(bench_handoff PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME handoff)

if(BDMPI_OPEN_MPI_ROOT)
  add_executable(bench_messages_open_mpi messages.c)
  target_include_directories(bench_messages_open_mpi SYSTEM PRIVATE ${BDMPI_OPEN_MPI_ROOT}/include)
  target_link_libraries(bench_messages_open_mpi PRIVATE ${BDMPI_OPEN_MPI_ROOT}/lib/libmpi.so)
  set_target_properties(bench_messages_open_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME messages_open_mpi)
endif()
