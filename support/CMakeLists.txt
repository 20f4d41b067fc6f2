bdmpi_sources(sources *.cpp)
add_library(bdmpi_support STATIC ${sources})
target_include_directories(bdmpi_support PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(bdmpi_support PUBLIC BDMPI_PAGE_BYTES=${BDMPI_PAGE_BYTES})
# libbdmpi is loaded into other people's programs, so this must not need fmt's library.
target_link_libraries(bdmpi_support PRIVATE CLI11::CLI11 fmt::fmt-header-only)
# Nor C++'s locales, whose tables each slave would have to relocate. The first name is that of fmt before 11.
target_compile_definitions(bdmpi_support PRIVATE "FMT_STATIC_THOUSANDS_SEPARATOR=','" FMT_USE_LOCALE=0)
set_target_properties(bdmpi_support PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
