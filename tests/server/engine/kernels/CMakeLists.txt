find_package(hwy CONFIG REQUIRED)
p2o_test(kernels_test p2o_checkpoint p2o_precision hwy::hwy)
