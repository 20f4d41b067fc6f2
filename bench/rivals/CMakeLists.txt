# Targets: rival_NAME (bench/rivals/NAME in the build tree).
add_library(chunk_store STATIC chunk_store.cpp)
target_link_libraries(chunk_store PUBLIC ${BDMPI_AIO_LIBRARY})
target_include_directories(chunk_store PUBLIC ${PROJECT_SOURCE_DIR})

foreach(name disk kmeans pagerank sgd)
  add_executable(rival_${name} ${name}.cpp)
  target_link_libraries(rival_${name} PRIVATE chunk_store)
  set_target_properties(rival_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/rivals OUTPUT_NAME ${name})
endforeach()
