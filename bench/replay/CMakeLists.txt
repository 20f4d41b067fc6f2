# Target: bench_replay (bench/replay/replay in the build tree). libbdmpi exports only its API, so the rule is compiled in.
set(heap ${PROJECT_SOURCE_DIR}/libbdmpi/heap)
add_executable(bench_replay replay.cpp record.cpp ${heap}/eviction_rule.cpp ${heap}/extent_table.cpp ${heap}/extent_use.cpp)
target_link_libraries(bench_replay PRIVATE bdmpi_common)
set_target_properties(bench_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_NAME replay)
