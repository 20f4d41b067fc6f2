bdmpi_sources(sources *.cpp)
add_library(bdmpi_support STATIC ${sources})
target_include_directories(bdmpi_support PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(bdmpi_support PUBLIC BDMPI_PAGE_BYTES=${BDMPI_PAGE_BYTES})
# libbdmpi is loaded into other people's programs, so this must not need fmt's library.
target_link_libraries(bdmpi_support PRIVATE CLI11::CLI11 fmt::fmt-header-only)
set_target_properties(bdmpi_support PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
