# Under `pip install`, points the search for Arrow at the Python environment: its prefix, or else its pyarrow.
if(NOT BDMPI_ARROW_ROOT)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import sys; print(sys.prefix, sys.base_prefix, sep=';', end='')"
    OUTPUT_VARIABLE prefixes COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
    OUTPUT_VARIABLE pyarrow ERROR_QUIET)
  find_path(prefix include/parquet/arrow/reader.h PATHS ${prefixes} NO_DEFAULT_PATH NO_CACHE)
  if(prefix)
    set(BDMPI_ARROW_ROOT ${prefix})
  elseif(pyarrow AND EXISTS ${pyarrow}/include/parquet/arrow/reader.h)
    # A wheel has each library under its SONAME alone. pip may remove this pyarrow after the build, and the
    # user may upgrade theirs, so Wheel.cmake takes copies.
    file(GLOB BDMPI_ARROW_LIBRARY ${pyarrow}/libarrow.so.*)
    file(GLOB BDMPI_PARQUET_LIBRARY ${pyarrow}/libparquet.so.*)
    set(BDMPI_ARROW_INCLUDE_DIR ${pyarrow}/include)
    set(BDMPI_COPIES_ARROW ON)
  endif()
endif()
