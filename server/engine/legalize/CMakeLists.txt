p2o_library(legalize PUBLIC p2o_consumers p2o_passes PRIVATE p2o_decompose)
