# Programs that were not built for BDMPI. They go to tests/foreign of the build tree.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(foreign_programs)
# Conda's compilers add a run path with the real libraries whose names some of these have.
if(CMAKE_EXE_LINKER_FLAGS MATCHES rpath)
  string(PREPEND CMAKE_EXE_LINKER_FLAGS "-Wl,-rpath,${CMAKE_CURRENT_BINARY_DIR} ")
  string(PREPEND CMAKE_SHARED_LINKER_FLAGS "-Wl,-rpath,${CMAKE_CURRENT_BINARY_DIR} ")
endif()

function(foreign_program name source)
  add_executable(foreign_${name} ${source})
  target_link_libraries(foreign_${name} PRIVATE mpich_headers ${ARGN})
  set_target_properties(foreign_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(foreign_programs foreign_${name})
endfunction()

# Another maker's libmpi.so.VERSION, in a folder of that name.
function(foreign_mpi name version)
  add_library(${name} SHARED other_mpi.c)
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME mpi SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()
foreign_mpi(conda_mpich 12)
foreign_mpi(open_mpi 20)

# As conda links: DT_RPATH, which LD_LIBRARY_PATH cannot override, and every symbol bound at load.
foreign_program(as_conda_links ../programs/static_arrays.c conda_mpich -Wl,--disable-new-dtags -Wl,-z,now)
foreign_program(on_open_mpi ../programs/static_arrays.c open_mpi)

add_library(later_fortran SHARED later_fortran.c)
target_link_libraries(later_fortran PRIVATE mpich_headers -Wl,-z,now)
set_target_properties(later_fortran PROPERTIES OUTPUT_NAME mpifort SOVERSION 12)
foreign_program(on_later_fortran ../../libbdmpi/abi/stand_in.c -Wl,--no-as-needed later_fortran
  -Wl,--allow-shlib-undefined)

# As PETSc: a library through which alone a program reaches the Fortran library.
add_library(solver SHARED ../../libbdmpi/abi/stand_in.c)
target_link_libraries(solver PRIVATE -Wl,--no-as-needed later_fortran)
add_library(prober MODULE prober.c)
target_link_libraries(prober PRIVATE -Wl,-z,now)
foreign_program(extensions "extensions.c;prober.c" ${CMAKE_DL_LIBS})
foreign_program(on_solver "extensions.c;prober.c" ${CMAKE_DL_LIBS} -Wl,--no-as-needed solver
  -Wl,--allow-shlib-undefined)
add_dependencies(foreign_extensions solver prober)

# Only the program's own run path finds the plug-in.
add_library(plug_in SHARED ../../libbdmpi/abi/stand_in.c)
target_link_libraries(plug_in PRIVATE -Wl,--no-as-needed mpich)
foreign_program(opener opener.c ${CMAKE_DL_LIBS} -Wl,--enable-new-dtags )
set_target_properties(foreign_opener PROPERTIES BUILD_RPATH $ORIGIN)
add_dependencies(foreign_opener plug_in)

foreign_program(refusing refusing.c)

add_library(slow_disk MODULE slow_disk.c)
add_library(io_tracer MODULE io_tracer.c)
add_dependencies(foreign_programs slow_disk io_tracer)

foreign_program(clearing clearing.c)
# Like busybox, it ignores LD_PRELOAD. A sanitizer cannot be linked in.
foreign_program(static_clearing clearing.c -static -fno-sanitize=all)
target_compile_options(foreign_static_clearing PRIVATE -fno-sanitize=all)

add_library(failing_io MODULE failing_io.c)
add_dependencies(foreign_programs failing_io)

foreign_program(pinned pinned.c mpich -fopenmp)
target_compile_options(foreign_pinned PRIVATE -fopenmp)

find_library(BDMPI_HDF5_MPICH_LIBRARY hdf5_mpich)
find_path(BDMPI_HDF5_MPICH_INCLUDE_DIR H5FDmpio.h PATH_SUFFIXES hdf5/mpich)
if(BDMPI_HDF5_MPICH_LIBRARY AND BDMPI_HDF5_MPICH_INCLUDE_DIR)
  foreign_program(hdf5_columns hdf5_columns.c ${BDMPI_HDF5_MPICH_LIBRARY} mpich)
  target_include_directories(foreign_hdf5_columns SYSTEM PRIVATE ${BDMPI_HDF5_MPICH_INCLUDE_DIR})
endif()
