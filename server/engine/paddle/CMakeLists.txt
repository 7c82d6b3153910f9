p2o_library(paddle PUBLIC p2o_graph PRIVATE simdjson::simdjson)
