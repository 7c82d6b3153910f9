p2o_library(options PUBLIC p2o_messages p2o_ops PRIVATE absl::strings utf8_range::utf8_validity)
