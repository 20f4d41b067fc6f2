# libbdgraph.so needs an MPI with MPICH's binary interface, and leaves the choice to the program that links it.
# The command and the tests use its internals, from the same object files.
set(headers ${PROJECT_BINARY_DIR}/include/bdgraph)
file(GLOB public CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/bdgraph ${PROJECT_SOURCE_DIR}/include/bdgraph/*.hpp)
foreach(header IN LISTS public)
  configure_file(${PROJECT_SOURCE_DIR}/include/bdgraph/${header} ${headers}/${header} COPYONLY)
endforeach()

# The trees that `bdgraph train` fitted are compiled in.
file(READ planner/default_trees.json trees)
file(CONFIGURE OUTPUT default_trees.inc CONTENT "R\"json(@trees@)json\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS planner/default_trees.json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bdgraph_core STATIC ${sources})
target_include_directories(bdgraph_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bdgraph_core
  PUBLIC bdmpi_support mpich_headers ${BDMPI_FMT} nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE ZLIB::ZLIB LibArchive::LibArchive EXPAT::EXPAT Iconv::Iconv ${BDMPI_XXHASH_LIBRARY} ${BDMPI_AIO_LIBRARY} hwy::hwy_contrib tsl::robin_map
          ${CMAKE_DL_LIBS})
set_target_properties(bdgraph_core PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(bdgraph SHARED $<TARGET_OBJECTS:bdgraph_core>)
target_include_directories(bdgraph INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(bdgraph INTERFACE cxx_std_20)
target_link_libraries(bdgraph PRIVATE bdgraph_core INTERFACE $<INSTALL_INTERFACE:BDMPI::bdmpi>)
set_target_properties(bdgraph PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS bdgraph EXPORT BDMPI LIBRARY DESTINATION lib)
install(DIRECTORY ${headers} DESTINATION include)
