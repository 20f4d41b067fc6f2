# The install component `python`: the command and all that it starts, as a prefix inside the Python package.
# A wheel cannot hold symbolic links, so each library is a plain file with its SONAME.
set(prefix bdgraph/_prefix)
set(component COMPONENT python EXCLUDE_FROM_ALL)

function(add_library_to_wheel target folder)
  install(FILES $<TARGET_FILE:${target}> RENAME $<TARGET_SONAME_FILE_NAME:${target}>
    DESTINATION ${prefix}/${folder} ${component})
endfunction()

install(TARGETS bdgraph_command bdmpiexec bdmprun RUNTIME DESTINATION ${prefix}/bin ${component})
install(TARGETS hydra_pmi_proxy signal-witness RUNTIME DESTINATION ${prefix}/lib/bdmpi ${component})
add_library_to_wheel(bdmpi lib)
get_target_property(preloads bdmpi_preloads MANUALLY_ADDED_DEPENDENCIES)
foreach(target IN LISTS preloads)
  add_library_to_wheel(${target} lib/bdmpi)
endforeach()
if(BDMPI_JEMALLOC_NOTICE)
  install(FILES ${BDMPI_JEMALLOC_NOTICE} DESTINATION ${prefix} RENAME LICENSE.jemalloc ${component})
endif()

if(BDMPI_COPIES_ARROW)
  install(FILES ${BDMPI_ARROW_LIBRARY} ${BDMPI_PARQUET_LIBRARY} DESTINATION ${prefix}/libexec/bdmpi ${component})
  set_target_properties(bdgraph-tables PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH OFF)
endif()
install(TARGETS bdgraph-tables RUNTIME DESTINATION ${prefix}/libexec/bdmpi ${component})
