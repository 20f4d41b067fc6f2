# What bdmpiexec shares with bdmprun. It is apart so that bdmpiexec does not load MPICH.
bdmpi_sources(shared host/*.cpp io/*.cpp options/*.cpp process/*.cpp text/*.cpp)
add_library(bdmpi_launch STATIC ${shared})
target_link_libraries(bdmpi_launch PUBLIC bdmpi_common)
set_source_files_properties(process/preload.cpp PROPERTIES
  COMPILE_DEFINITIONS BDMPI_SOVERSION="${PROJECT_VERSION_MAJOR}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${shared} ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(bdmprun_lib STATIC ${sources})
target_link_libraries(bdmprun_lib PUBLIC bdmpi_launch spdlog::spdlog mpich ${BDMPI_ZSTD_LIBRARY})

add_executable(signal-witness witness/main.c)
target_compile_definitions(signal-witness PRIVATE _GNU_SOURCE)
set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bdmpi)
install(TARGETS signal-witness RUNTIME DESTINATION lib/bdmpi)

add_executable(bdmprun main.cpp)
target_link_libraries(bdmprun PRIVATE bdmprun_lib)
add_dependencies(bdmprun bdmpi_preloads signal-witness)
set_target_properties(bdmprun PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bdmprun RUNTIME DESTINATION bin)
