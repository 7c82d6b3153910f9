p2o_library(passes PUBLIC p2o_graph)
