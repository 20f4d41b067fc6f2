# Target bdprof_viewer: share/bdmpi/viewer.html, the page that `bdprof report` fills. Nothing is downloaded:
# the page is dist/viewer.html if that exists, or else is bundled if `npm ci` has been run, or else is left out.
set(BDMPI_VIEWER_DIR "" CACHE PATH "A copy of tools/bdprof/viewer in which `npm ci` was run")
set(viewer ${CMAKE_CURRENT_SOURCE_DIR})
if(BDMPI_VIEWER_DIR)
  set(viewer ${BDMPI_VIEWER_DIR})
endif()
set(prebuilt ${CMAKE_CURRENT_SOURCE_DIR}/dist/viewer.html)
set(page ${PROJECT_BINARY_DIR}/share/bdmpi/viewer.html)

find_program(node NAMES node nodejs NO_CACHE)
if(node)
  execute_process(COMMAND ${node} -p process.versions.node OUTPUT_VARIABLE node_version ERROR_QUIET)
endif()

set(lacking)
if(EXISTS ${prebuilt})
  add_custom_command(OUTPUT ${page} COMMAND ${CMAKE_COMMAND} -E copy ${prebuilt} ${page} DEPENDS ${prebuilt}
    COMMENT "Copying the prebuilt report viewer" VERBATIM)
elseif(NOT node OR NOT "${node_version}" VERSION_GREATER_EQUAL 18)
  set(lacking "it needs Node.js 18 or later")
elseif(NOT EXISTS ${viewer}/node_modules/esbuild)
  set(lacking "run `npm ci` in ${viewer} and then cmake again, or use ./dev")
else()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${viewer}/src/*)
  add_custom_command(OUTPUT ${page} COMMAND ${node} ${viewer}/scripts/build.js ${page}
    DEPENDS ${sources} ${viewer}/scripts/build.js ${viewer}/package-lock.json ${viewer}/tsconfig.json
    COMMENT "Bundling the report viewer" VERBATIM)
endif()

if(lacking)
  message(WARNING "The viewer for `bdprof report` is left out: ${lacking}")
  add_custom_target(bdprof_viewer)
else()
  add_custom_target(bdprof_viewer ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION share/bdmpi)
endif()

# scripts/run.sh and scripts/check.js work from this folder, which has the npm packages.
set_target_properties(bdprof_viewer PROPERTIES VIEWER_DIR ${viewer})

function(bdmpi_viewer_test name browser script)
  get_target_property(viewer bdprof_viewer VIEWER_DIR)
  add_test(NAME viewer.${name} COMMAND sh ${viewer}/scripts/run.sh ${viewer}/test/${script})
  set(environment BDPROF_BROWSER=${browser} BDPROF_VIEWER=${PROJECT_BINARY_DIR}/share/bdmpi/viewer.html
    BDMPI_BIN=${PROJECT_BINARY_DIR}/bin)
  set_tests_properties(viewer.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT "${environment}")
endfunction()

function(bdmpi_viewer_tests)
  get_target_property(viewer bdprof_viewer VIEWER_DIR)
  file(GLOB tests CONFIGURE_DEPENDS ${viewer}/test/*.test.js)
  foreach(test IN LISTS tests)
    get_filename_component(name ${test} NAME_WE)
    bdmpi_viewer_test(${name} chromium ${name}.test.js)
  endforeach()
  bdmpi_viewer_test(firefox firefox together.js)
  bdmpi_viewer_test(firefox.real firefox real.test.js)
endfunction()

# Testing is not yet enabled here, so the top folder adds the tests.
if(BDMPI_TESTS)
  cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL bdmpi_viewer_tests)
endif()
