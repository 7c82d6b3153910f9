p2o_library(precision PUBLIC p2o_consumers p2o_passes p2o_ops PRIVATE p2o_decompose)
p2o_kernels(precision)
