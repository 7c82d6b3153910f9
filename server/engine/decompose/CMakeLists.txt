p2o_library(decompose PUBLIC p2o_graph PRIVATE p2o_ops)
