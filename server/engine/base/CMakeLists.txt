p2o_library(base)
target_include_directories(p2o_base PUBLIC ${PROJECT_SOURCE_DIR}/server)
