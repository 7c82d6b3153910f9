p2o_library(metadata PUBLIC p2o_messages p2o_graph p2o_paddle
                     PRIVATE absl::strings utf8_range::utf8_validity yaml-cpp::yaml-cpp)
