# Targets: unit_tests and e2e_tests (in tests/ of the build tree), program_NAME and program_NAME_mpich.
find_package(GTest REQUIRED)
include(GoogleTest)

# A program is programs/NAME.c, programs/NAME.cpp or a folder programs/NAME/.
file(GLOB programs CONFIGURE_DEPENDS programs/*)
list(FILTER programs EXCLUDE REGEX "\\.(h|hpp)$")
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  set(sources ${program})
  if(IS_DIRECTORY ${program})
    bdmpi_sources(sources ${program}/*.c ${program}/*.cpp)
  elseif(NOT program MATCHES "\\.(c|cpp)$")
    continue()
  endif()

  set(twin MPICH_TWIN ${CMAKE_CURRENT_BINARY_DIR}/mpich/${name})
  set(libraries)
  foreach(source IN LISTS sources)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(STRINGS ${source} needs_bdmpi REGEX "^#include [<\"]bdmpi\\.h[>\"]")
    if(needs_bdmpi)
      set(twin)
    endif()
    file(STRINGS ${source} needs_bdgraph REGEX "^#include <bdgraph/")
    if(needs_bdgraph)
      set(libraries LIBRARIES bdgraph)
    endif()
  endforeach()
  bdmpi_program(program_${name} ${CMAKE_CURRENT_BINARY_DIR}/bdmpi/${name} ${twin} SOURCES ${sources} ${libraries})
  target_include_directories(program_${name}_objects PRIVATE ${PROJECT_SOURCE_DIR})
endforeach()

add_subdirectory(foreign)
add_subdirectory(paging)

bdmpi_sources(sources support/*.cpp)
add_library(test_support STATIC ${sources})
target_link_libraries(test_support PUBLIC bdmpi_common GTest::gmock)
get_target_property(viewer bdprof_viewer VIEWER_DIR)
target_compile_definitions(test_support PUBLIC
  BDMPI_TEST_VIEWER="${viewer}"
  BDMPI_TEST_HAS_OTF2=$<BOOL:${BDMPI_HAS_OTF2}>
  BDMPI_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BDMPI_BUILD_DIR="${PROJECT_BINARY_DIR}"
  BDMPI_CMAKE="${CMAKE_COMMAND}"
  BDMPI_TEST_MPICH_MPIEXEC="${BDMPI_MPICH_MPIEXEC}"
  BDMPI_TEST_MPICH_MPICC="${BDMPI_MPICH_MPICC}"
  BDMPI_TEST_MPICH_MPIFORT="${BDMPI_MPICH_MPIFORT}"
  BDMPI_TEST_MPICH_LIBRARY="${BDMPI_MPICH_LIBRARY}"
  BDMPI_TEST_MPICH_MPICXX="${BDMPI_MPICH_MPICXX}")

# The other MPIs whose programs BDMPI runs. The tests of one that is missing are skipped.
set(BDMPI_TEST_OPEN_MPI_5 "" CACHE PATH "The prefix of Open MPI 5")
set(BDMPI_TEST_MPICH_5 "" CACHE PATH "The prefix of an MPICH with the standard ABI")
set_source_files_properties(e2e/interfaces_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "BDMPI_TEST_OPEN_MPI_4=\"${BDMPI_OPEN_MPI_ROOT}\";BDMPI_TEST_OPEN_MPI_5=\"${BDMPI_TEST_OPEN_MPI_5}\";BDMPI_TEST_MPICH_5=\"${BDMPI_TEST_MPICH_5}\"")
set_source_files_properties(e2e/install_test.cpp PROPERTIES COMPILE_DEFINITIONS BDMPI_TEST_MPICH_ROOT="${BDMPI_MPICH_ROOT}")

# The tests compile these for each MPI. The targets tell the linter how.
function(add_for_linting name source prefix)
  if(EXISTS ${prefix}/include/mpi.h)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL interfaces/${source})
    target_include_directories(${name} SYSTEM PRIVATE ${prefix}/include)
    target_compile_definitions(${name} PRIVATE ${ARGN})
  endif()
endfunction()
add_for_linting(interface_translated translated.c ${BDMPI_OPEN_MPI_ROOT})
add_for_linting(interface_classes classes.cpp ${BDMPI_OPEN_MPI_ROOT})
add_for_linting(interface_later later.c "${BDMPI_TEST_MPICH_5}" MPI_ABI)

if(BDMPI_TEST_MPICH_5)
  add_test(NAME headers COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/headers.py ${CMAKE_C_COMPILER}
    ${BDMPI_MPICH_INCLUDE_DIR} ${BDMPI_TEST_MPICH_5}/include)
endif()

function(add_suite kind timeout)
  bdmpi_sources(sources ${kind}/*.cpp)
  add_executable(${kind}_tests ${sources})
  target_link_libraries(${kind}_tests PRIVATE test_support GTest::gmock_main ${ARGN})
  target_precompile_headers(${kind}_tests PRIVATE <gmock/gmock.h> <gtest/gtest.h> <chrono> <filesystem> <random>)
  # GoogleTest's macros take twice as long to compile at -O2, and the code under test is in the libraries.
  target_compile_options(${kind}_tests PRIVATE -Og)
  set_target_properties(${kind}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(${kind}_tests TEST_PREFIX ${kind}. NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT ${timeout})
endfunction()

add_suite(unit 120 bdmprun_lib bdgraph_core bdprof_lib)
add_suite(e2e 600 nlohmann_json::nlohmann_json)

# bdgraph against NetworkX and igraph, with files that they, pandas and pyarrow write.
if(TARGET bdgraph-tables AND EXISTS ${BDMPI_ARROW_ROOT}/bin/python)
  foreach(name graphs analyses)
    add_test(NAME peers.${name} COMMAND ${BDMPI_ARROW_ROOT}/bin/python -B ${CMAKE_CURRENT_SOURCE_DIR}/peers/${name}.py)
    set_tests_properties(peers.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT BDGRAPH=$<TARGET_FILE:bdgraph_command>)
  endforeach()

  set(python ${BDMPI_ARROW_ROOT}/bin/python -B)
  set(BDMPI_TEST_PETSC "" CACHE PATH "The prefix of petsc4py, for the first tutorial")
  add_test(NAME tutorials COMMAND ${python} -m pytest -p no:cacheprovider -rs --basetemp ${PROJECT_BINARY_DIR}/tutorials
    ${CMAKE_CURRENT_SOURCE_DIR}/tutorials.py)
  set_tests_properties(tutorials PROPERTIES TIMEOUT 600
    ENVIRONMENT "BDMPI_TEST_TOOLS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};BDMPI_TEST_PETSC=${BDMPI_TEST_PETSC}")

  # The Python package is tested as pip installs it, but with this build's programs, to save compiling them again.
  set(site ${PROJECT_BINARY_DIR}/python)
  add_test(NAME python.install COMMAND ${python} -m pip install --no-build-isolation --no-index --no-deps --upgrade
    --config-settings wheel.cmake=false --target ${site} ${PROJECT_SOURCE_DIR})
  add_test(NAME python.install_programs
    COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component python --prefix ${site})
  set_tests_properties(python.install python.install_programs PROPERTIES FIXTURES_SETUP python)
  set_tests_properties(python.install_programs PROPERTIES DEPENDS python.install)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/tests/test_*.py)
  foreach(file IN LISTS files)
    string(REGEX REPLACE "^.*/test_(.*)\\.py$" "python.\\1" name ${file})
    add_test(NAME ${name} COMMAND ${python} -m pytest -p no:cacheprovider --basetemp ${site}-temp-${name} ${file})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED python TIMEOUT 600
      ENVIRONMENT "PYTHONPATH=${site};PYTHONDONTWRITEBYTECODE=1;BDMPI_TEST_MPICH_MPIEXEC=${BDMPI_MPICH_MPIEXEC}"
      ENVIRONMENT_MODIFICATION BDGRAPH=unset:)
  endforeach()
endif()

# Quick selections of the memory tests, on other file systems and on an older kernel. ./dev test-on runs them all.
function(add_environment name runner)
  list(JOIN ARGN : filter)
  list(TRANSFORM runner PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/environments/ AT 0)
  add_test(NAME on.${name} COMMAND ${runner} --tests ${PROJECT_BINARY_DIR} ${filter})
  # The cost starts them first.
  set_tests_properties(on.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST 100)
endfunction()

set(on_every_disk
  Budget.IsDetectedUnderAHardCap
  Budget.IncludesThePageCacheWhenNothingEnforcesIt
  Writes.FreedDataIsNeverWritten
  Meaning.SystemCallsWorkOnPagedOutMemory
  Meaning.AForkedChildSeesASnapshot
  Meaning.CallocAndDontneedGiveZeros
  Meaning.RandomChangesSurviveEveryWayInAndOut
  Unseen.MemoryThatWasGivenUpIsZeros
  Unseen/KernelIo.LosesNothing/aio_in_flight
  Unseen/KernelIo.LosesNothing/registered_fork
  Memory/Source.IsPagedInManyRanks/stack
  FloodUnderHardCap.IsNotKilled)
# The kernel reads several extents ahead there.
set(on_btrfs Reads.PassesThatTakeAPieceATurnAreReadAhead Writes.DataThatIsStoredAgainUnchangedIsSoonLeftOut)
foreach(kind small-pages xfs btrfs overlay)
  add_environment(${kind} "on_file_system.sh;${kind}" ${on_every_disk} ${on_${kind}})
endforeach()
add_environment(linux-6.1 on_debian_kernel.sh
  Unseen/KernelIo.LosesNothing/registered
  Meaning.AMappingMayMoveAgainAndAgain
  MastersWithPeers.*
  Writes.FreedDataIsNeverWritten
  Neighbours.TwoJobsThatStartTogetherBothFinish)

# libbdmpi exports only its API, so its state machines are compiled in.
target_sources(unit_tests PRIVATE ../libbdmpi/heap/extent_table.cpp ../libbdmpi/heap/turn_history.cpp
  ../libbdmpi/heap/extent_use.cpp ../libbdmpi/heap/eviction_rule.cpp ../libbdmpi/heap/passes.cpp
  ../libbdmpi/heap/huge_pages.cpp ../libbdmpi/heap/scratch_file.cpp ../libbdmpi/mpi/layout.cpp)
target_link_libraries(unit_tests PRIVATE ${BDMPI_AIO_LIBRARY})

# Every build compiles the fuzz targets; the fuzz preset links them.
function(add_fuzzer name library)
  add_library(fuzz_${name}_objects OBJECT fuzz/${name}.cpp)
  target_link_libraries(fuzz_${name}_objects PUBLIC ${library})
  if(CMAKE_CXX_FLAGS MATCHES fuzzer)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_objects -fsanitize=fuzzer)
  endif()
endfunction()

add_fuzzer(frames bdmprun_lib)
add_fuzzer(graph_files bdgraph_core)
