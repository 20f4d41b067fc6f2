# Targets: bench_messages, bench_messages_mpich and bench_handoff, in bench/messages/ of the build tree.
set(folder ${CMAKE_CURRENT_BINARY_DIR})
bdmpi_program(bench_messages ${folder}/messages MPICH_TWIN ${folder}/messages_mpich SOURCES messages.c)
add_executable(bench_handoff handoff.c)
set_target_properties(bench_handoff PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME handoff)
