cmake_minimum_required(VERSION 3.25)
project(BDMPI VERSION 0.1.0 LANGUAGES C CXX)

option(BDMPI_TESTS "Build the tests (needs GoogleTest)" OFF)
option(BDMPI_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Settings)
include(Dependencies)

add_subdirectory(common)
add_subdirectory(libbdmpi)
add_subdirectory(bdmprun)
add_subdirectory(tools)
add_subdirectory(examples)
if(BDMPI_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
