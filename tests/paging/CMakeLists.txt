# Programs for the pager's tests that need libraries or linking of their own. They go to tests/foreign of the
# build tree, and are linked to MPICH.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/foreign)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_library(large_plug_in MODULE large_plug_in.c)

add_executable(thread_local_array thread_local_array.c)
target_link_libraries(thread_local_array PRIVATE mpich Threads::Threads)

find_library(BDMPI_URING_LIBRARY uring REQUIRED)
add_executable(kernel_io kernel_io.cpp ../programs/memory/memory.cpp)
target_include_directories(kernel_io PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kernel_io PRIVATE mpich ${BDMPI_URING_LIBRARY} ${BDMPI_AIO_LIBRARY} ${CMAKE_DL_LIBS})

add_dependencies(foreign_programs large_plug_in thread_local_array kernel_io)
