# Finds what BDMPI is built on. `./dev` installs it, from Debian or from conda-forge.
if(SKBUILD)
  # pip often runs in a conda environment. One package taken from there would hide the system's headers of others.
  list(APPEND CMAKE_PREFIX_PATH /usr/local /usr)
endif()

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14))
  message(FATAL_ERROR "BDMPI needs GCC 12 or Clang 14, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

find_package(Threads REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(spdlog 1.10 REQUIRED)
option(BDMPI_COMPILE_IN_FMT "Use fmt and spdlog as headers alone, which is slower to build" OFF)
if(BDMPI_COMPILE_IN_FMT)
  set(BDMPI_FMT fmt::fmt-header-only)
  # Its own target for that would link fmt's library.
  add_library(spdlog_headers INTERFACE)
  target_include_directories(spdlog_headers SYSTEM INTERFACE $<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(spdlog_headers INTERFACE SPDLOG_FMT_EXTERNAL)
  set(BDMPI_SPDLOG spdlog_headers ${BDMPI_FMT})
else()
  set(BDMPI_FMT fmt::fmt)
  set(BDMPI_SPDLOG spdlog::spdlog)
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LibArchive 3.4 REQUIRED)
find_package(EXPAT 2.4 REQUIRED)
find_package(Iconv REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(tsl-robin-map REQUIRED)

find_library(BDMPI_ZSTD_LIBRARY zstd REQUIRED)
find_library(BDMPI_XXHASH_LIBRARY xxhash REQUIRED)
find_library(BDMPI_ELF_LIBRARY elf REQUIRED)
find_library(BDMPI_AIO_LIBRARY aio REQUIRED)
include(Jemalloc)

# For bdprof, which the Python package leaves out.
if(NOT SKBUILD)
  find_library(BDMPI_SQLITE_LIBRARY sqlite3 REQUIRED)
  find_library(BDMPI_DW_LIBRARY dw REQUIRED)

  # Optional, for one of its exports.
  find_library(BDMPI_OTF2_LIBRARY NAMES otf2 open-trace-format2)
  find_file(BDMPI_OTF2_HEADER otf2/OTF2_GeneralDefinitions.h)
  if(BDMPI_OTF2_LIBRARY AND BDMPI_OTF2_HEADER)
    file(STRINGS ${BDMPI_OTF2_HEADER} BDMPI_HAS_OTF2 REGEX "define OTF2_VERSION_MAJOR +([3-9]|[1-9][0-9])$")
  endif()
  if(NOT BDMPI_HAS_OTF2)
    message(WARNING "`bdprof export --format otf2` is left out: it needs OTF2 3.0 or later")
  endif()
endif()

# Optional, for Parquet and Arrow files. Its own CMake files would bring in much else from a conda prefix.
set(BDMPI_ARROW_ROOT "" CACHE PATH "The prefix of Apache Arrow's libarrow and libparquet, if not the system's")
if(SKBUILD)
  include(PythonArrow)
endif()
find_path(BDMPI_ARROW_INCLUDE_DIR parquet/arrow/reader.h HINTS ${BDMPI_ARROW_ROOT}/include)
find_library(BDMPI_ARROW_LIBRARY arrow HINTS ${BDMPI_ARROW_ROOT}/lib)
find_library(BDMPI_PARQUET_LIBRARY parquet HINTS ${BDMPI_ARROW_ROOT}/lib)
if(SKBUILD AND NOT (BDMPI_ARROW_INCLUDE_DIR AND BDMPI_ARROW_LIBRARY AND BDMPI_PARQUET_LIBRARY))
  message(FATAL_ERROR "The Python package needs Apache Arrow's libarrow and libparquet, with their headers. "
    "Install pyarrow from PyPI or conda-forge first, or give pip -C cmake.define.BDMPI_ARROW_ROOT=PREFIX.")
endif()

# MPICH is looked up by its own names: the system's default MPI may be another one.
set(BDMPI_MPICH_ROOT "" CACHE PATH "The prefix of the MPICH to build against, if not the system's")
set(where)
if(BDMPI_MPICH_ROOT)
  set(where NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH PATHS ${BDMPI_MPICH_ROOT}/include ${BDMPI_MPICH_ROOT}/lib ${BDMPI_MPICH_ROOT}/bin)
endif()
find_path(BDMPI_MPICH_INCLUDE_DIR NAMES mpi_proto.h PATH_SUFFIXES mpich ${where} REQUIRED)
find_library(BDMPI_MPICH_LIBRARY NAMES mpich mpi ${where} REQUIRED)
find_program(BDMPI_MPICH_MPIEXEC NAMES mpiexec.mpich mpiexec.hydra ${where} REQUIRED)
find_program(BDMPI_MPICH_MPICC NAMES mpicc.mpich mpicc ${where})
find_program(BDMPI_MPICH_MPICXX NAMES mpicxx.mpich mpicxx ${where})

find_program(BDMPI_FORTRAN_COMPILER gfortran)
find_program(BDMPI_MPICH_MPIFORT NAMES mpifort.mpich mpifort ${where})
find_library(BDMPI_MPICH_FORTRAN_LIBRARY NAMES mpichfort mpifort ${where})

# Only tests and a benchmark use it.
find_path(BDMPI_OPEN_MPI_ROOT include/mpi.h PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openmpi NO_DEFAULT_PATH)

# In a shared prefix such as conda's, the headers beside MPICH's would hide those of the system's libraries.
set(mpich_only ${BDMPI_MPICH_INCLUDE_DIR})
if(NOT BDMPI_MPICH_INCLUDE_DIR MATCHES "/mpich$")
  set(mpich_only ${PROJECT_BINARY_DIR}/mpich)
  file(GLOB headers ${BDMPI_MPICH_INCLUDE_DIR}/mpi*.h)
  file(COPY ${headers} DESTINATION ${mpich_only} FOLLOW_SYMLINK_CHAIN)
endif()
add_library(mpich_headers INTERFACE)
target_include_directories(mpich_headers SYSTEM INTERFACE
  $<BUILD_INTERFACE:${mpich_only}> $<INSTALL_INTERFACE:${BDMPI_MPICH_INCLUDE_DIR}>)
target_compile_definitions(mpich_headers INTERFACE MPICH_SKIP_MPICXX)

add_library(mpich INTERFACE)
target_link_libraries(mpich INTERFACE mpich_headers ${BDMPI_MPICH_LIBRARY})
