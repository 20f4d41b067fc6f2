file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(bdmprun_lib STATIC ${sources})
target_link_libraries(bdmprun_lib PUBLIC bdmpi_common spdlog::spdlog mpich)
