p2o_library(base PRIVATE absl::strings utf8_range::utf8_validity)
target_include_directories(p2o_base PUBLIC ${PROJECT_SOURCE_DIR}/server)
