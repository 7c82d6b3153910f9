p2o_library(ops PUBLIC p2o_paddle)
p2o_kernels(ops)
