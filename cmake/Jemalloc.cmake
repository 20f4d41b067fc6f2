# Sets BDMPI_JEMALLOC_ARCHIVE and BDMPI_JEMALLOC_NOTICE, and makes the target jemalloc_headers.
#
# libbdmpi has jemalloc linked in, so that it can see jemalloc's mappings and brings no second C++ runtime into a
# program. Debian has the static library. Where there is none, as in conda-forge, it is built from its source.
set(BDMPI_JEMALLOC_SOURCE https://github.com/jemalloc/jemalloc/releases/download/5.3.0/jemalloc-5.3.0.tar.bz2
  CACHE STRING "The URL or path of jemalloc 5.3.0's source archive, for a system without libjemalloc_pic.a")
if(NOT "$ENV{BDMPI_JEMALLOC_SOURCE}" STREQUAL "")
  set(BDMPI_JEMALLOC_SOURCE $ENV{BDMPI_JEMALLOC_SOURCE})
endif()

add_library(jemalloc_headers INTERFACE)
find_library(BDMPI_JEMALLOC_ARCHIVE libjemalloc_pic.a)
if(BDMPI_JEMALLOC_ARCHIVE)
  # Its licence asks that its notice go along.
  find_file(BDMPI_JEMALLOC_NOTICE copyright PATHS /usr/share/doc/libjemalloc-dev NO_DEFAULT_PATH)
  return()
endif()

include(ExternalProject)
find_program(BDMPI_MAKE NAMES gmake make REQUIRED)
set(folder ${PROJECT_BINARY_DIR}/jemalloc)
set(BDMPI_JEMALLOC_ARCHIVE ${folder}/lib/libjemalloc_pic.a)
set(BDMPI_JEMALLOC_NOTICE ${folder}/COPYING)
set(page_log 12)
set(bytes 4096)
while(bytes LESS BDMPI_PAGE_BYTES)
  math(EXPR page_log "${page_log} + 1")
  math(EXPR bytes "${bytes} * 2")
endwhile()
ExternalProject_Add(jemalloc
  URL ${BDMPI_JEMALLOC_SOURCE}
  URL_HASH SHA256=2db82d1e7119df3e71b7640219b6dfe84789bc0537983c3b7ac4f7189aecfeaa
  DOWNLOAD_EXTRACT_TIMESTAMP ON
  PREFIX ${folder}-steps
  SOURCE_DIR ${folder}
  BUILD_IN_SOURCE ON
  CONFIGURE_COMMAND ./configure CC=${CMAKE_C_COMPILER} --disable-cxx --disable-doc --with-lg-page=${page_log}
  BUILD_COMMAND ${BDMPI_MAKE} lib/libjemalloc_pic.a
  INSTALL_COMMAND ""
  BUILD_BYPRODUCTS ${BDMPI_JEMALLOC_ARCHIVE}
  LOG_CONFIGURE ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
target_include_directories(jemalloc_headers SYSTEM INTERFACE ${folder}/include)
add_dependencies(jemalloc_headers jemalloc)
