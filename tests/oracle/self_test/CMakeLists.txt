find_package(simdjson CONFIG REQUIRED)
p2o_test(oracle_self_test p2o_base simdjson::simdjson)
target_sources(oracle_self_test PRIVATE ../comparison.cc ../judge.cc ../recording.cc ../runtime_process.cc
                                        ../tensor.cc ../warnings.cc)
