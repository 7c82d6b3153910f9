p2o_library(targets PUBLIC p2o_passes p2o_ops)
p2o_kernels(targets)
