# Language level, warnings and the shape of the build tree, which mirrors an installed prefix.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(page_bytes 4096)
if(NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND getconf PAGESIZE OUTPUT_VARIABLE page_bytes OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
set(BDMPI_PAGE_BYTES ${page_bytes} CACHE STRING "The size of a page on the kernels that will run this build")

add_compile_options(-Wall -Wextra -Wshadow)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It fires for any function that takes a temporary and returns a reference, such as a lookup by name.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
if(BDMPI_WERROR)
  add_compile_options(-Werror)
endif()

if(BDMPI_SANITIZER)
  add_compile_options(-fsanitize=${BDMPI_SANITIZER} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${BDMPI_SANITIZER})
endif()

# Sets `variable` to the C++ sources that match the patterns, relative to the current folder.
macro(bdmpi_sources variable)
  file(GLOB ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()
