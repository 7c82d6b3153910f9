p2o_test(oracle_self_test p2o_base)
target_sources(oracle_self_test PRIVATE ../comparison.cc ../tensor.cc)
