find_package(absl CONFIG REQUIRED)
add_executable(errors_page errors_page.cc)
target_link_libraries(errors_page PRIVATE p2o_warnings p2o_base absl::status absl::strings)
add_test(NAME errors_page COMMAND errors_page check ${PROJECT_SOURCE_DIR}/docs/errors.md)
