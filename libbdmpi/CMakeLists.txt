# libbdmpi.so, and all that is generated from its API table: bindings, a header, man pages, a support table.

set(headers ${PROJECT_BINARY_DIR}/include)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(manual ${PROJECT_BINARY_DIR}/share/man/man3)
configure_file(${PROJECT_SOURCE_DIR}/include/bdmpi.h ${headers}/bdmpi.h COPYONLY)

file(GLOB_RECURSE generator CONFIGURE_DEPENDS api/generator/*.py)
file(GLOB bindings CONFIGURE_DEPENDS api/generator/table/[a-z]*.py)
list(TRANSFORM bindings REPLACE "^.*/([a-z_]+)\\.py$" "${generated}/\\1_bindings.cpp")
add_custom_command(
  OUTPUT ${bindings} ${generated}/unsupported.cpp ${generated}/mpi-support.md ${headers}/bdmpi_api.h
         ${generated}/skins.hpp ${generated}/entries.cpp ${generated}/foreign_c.cpp ${generated}/foreign_fortran.cpp
  COMMAND Python3::Interpreter -B -m generator --compiler ${CMAKE_C_COMPILER} --mpich ${BDMPI_MPICH_INCLUDE_DIR}
          --sources ${generated} --headers ${headers} --manual ${manual}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/api
  DEPENDS ${generator} abi/later_calls.c ${BDMPI_MPICH_INCLUDE_DIR}/mpi.h ${BDMPI_MPICH_INCLUDE_DIR}/mpi_proto.h
  COMMENT "Generating the MPI bindings"
  VERBATIM)

add_custom_target(update-mpi-support
  COMMAND ${CMAKE_COMMAND} -E copy ${generated}/mpi-support.md ${PROJECT_SOURCE_DIR}/docs/mpi-support.md
  DEPENDS ${generated}/mpi-support.md
  VERBATIM)

bdmpi_sources(sources abi/*.cpp api/*.cpp mpi/*.cpp mpi/calls/*.cpp mpi/collective/*.cpp mpi/window/*.cpp
  node/*.cpp heap/*.cpp trace/*.cpp)
add_library(bdmpi SHARED ${sources} ${bindings} ${generated}/unsupported.cpp ${generated}/entries.cpp
  ${headers}/bdmpi_api.h)
target_include_directories(bdmpi PUBLIC $<BUILD_INTERFACE:${headers}> $<INSTALL_INTERFACE:include>)
# heap/hooks.cpp overrides one of jemalloc's settings, and heap/malloc.cpp stands before its entry points.
# Before glibc 2.34 it also defines glibc's inner names, through which heap/unpaged_new.cpp must reach glibc.
set(renamed malloc calloc realloc aligned_alloc memalign valloc posix_memalign free __libc_malloc __libc_free)
list(TRANSFORM renamed REPLACE "^(.+)$" "--redefine-sym=\\1=paged_\\1")
set(jemalloc ${CMAKE_CURRENT_BINARY_DIR}/libjemalloc_pic.a)
add_custom_command(OUTPUT ${jemalloc} DEPENDS ${BDMPI_JEMALLOC_ARCHIVE}
  COMMAND ${CMAKE_OBJCOPY} --weaken-symbol=je_opt_cache_oblivious ${renamed} ${BDMPI_JEMALLOC_ARCHIVE}
          ${jemalloc})
target_sources(bdmpi PRIVATE ${jemalloc})
target_link_libraries(bdmpi
  PUBLIC mpich_headers
  PRIVATE bdmpi_common jemalloc_headers ${BDMPI_AIO_LIBRARY} ${jemalloc} ${CMAKE_DL_LIBS})
# The pager runs while the program's heap is being replaced, so it must not bind a symbol lazily.
target_link_options(bdmpi PRIVATE
  -static-libstdc++ LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined
  LINKER:--gc-sections LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(bdmpi PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# GCC vectorises the reduction loops only at -O3.
set_source_files_properties(mpi/op.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

# These end in tail calls, which pass on their own caller.
set_source_files_properties(abi/loader.cpp ${generated}/entries.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(abi/interface.cpp PROPERTIES COMPILE_DEFINITIONS BDMPI_SOVERSION="${PROJECT_VERSION_MAJOR}")

# A library with another MPI's SONAME. Once it is loaded, the real one is not.
function(add_stand_in target name version base)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE ${base})
  target_link_options(${target} PRIVATE LINKER:-z,noseparate-code LINKER:-z,nodelete)
  if(version EQUAL 12)  # bdmpifort links to these by name.
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version})
  else()
    set_target_properties(${target} PROPERTIES SUFFIX "" OUTPUT_NAME ${name}.so.${version})
  endif()
  if(ARGN STREQUAL abi/stand_in.c)
    target_link_options(${target} PRIVATE -nostartfiles LINKER:--no-as-needed)
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bdmpi
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/..;$ORIGIN")
  install(TARGETS ${target} LIBRARY DESTINATION lib/bdmpi)
  add_dependencies(bdmpi_preloads ${target})
endfunction()

add_custom_target(bdmpi_preloads)
add_stand_in(stand_in_mpich mpich 12 bdmpi abi/stand_in.c)
add_stand_in(stand_in_mpi mpi 12 bdmpi abi/stand_in.c)

# The other interfaces: what they share, and what each has of its own.
set(open_mpi foreign/open_mpi.cpp foreign/open_mpi_cxx.cpp foreign/fortran.cpp foreign/fortran_names.cpp
  ${generated}/foreign_fortran.cpp)
add_library(dialects OBJECT foreign/arguments.cpp foreign/c_calls.cpp foreign/callbacks.cpp foreign/constants.cpp
  foreign/handles.cpp ${generated}/foreign_c.cpp)
target_link_libraries(dialects PUBLIC bdmpi)
target_include_directories(dialects PUBLIC ${PROJECT_SOURCE_DIR} ${generated})
target_compile_options(dialects PUBLIC -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden)
target_link_options(dialects PUBLIC LINKER:--no-undefined LINKER:--as-needed)
add_stand_in(stand_in_open_mpi mpi 40 "dialects;${CMAKE_DL_LIBS}" ${open_mpi})
add_stand_in(stand_in_open_mpi_fortran mpi_mpifh 40 stand_in_open_mpi abi/stand_in.c)
add_stand_in(stand_in_standard mpi_abi 1 dialects foreign/standard.cpp)

# The other libraries that a master preloads.
add_library(bdmpi_later SHARED abi/later_calls.c)
add_library(bdmpi_exec SHARED abi/exec/hooks.cpp)
add_library(bdmpi_restart SHARED abi/restart/restart.cpp)
target_link_options(bdmpi_restart PRIVATE LINKER:-z,initfirst)
foreach(name bdmpi_later bdmpi_exec bdmpi_restart)
  add_dependencies(bdmpi_preloads ${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -fno-exceptions $<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>)
  target_link_libraries(${name} PRIVATE bdmpi ${CMAKE_DL_LIBS})
  # Each segment of each library costs every slave a mapping, and each written one a page.
  target_link_options(${name} PRIVATE -nostartfiles LINKER:--as-needed LINKER:-z,noseparate-code LINKER:-z,norelro)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/bdmpi BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/..)
  install(TARGETS ${name} LIBRARY DESTINATION lib/bdmpi)
endforeach()

install(TARGETS bdmpi EXPORT BDMPI LIBRARY DESTINATION lib)
install(FILES ${headers}/bdmpi.h ${headers}/bdmpi_api.h DESTINATION include)
install(DIRECTORY ${manual} DESTINATION share/man)
