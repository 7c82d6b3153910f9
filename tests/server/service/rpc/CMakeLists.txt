if(NOT P2O_BUILD_PROGRAMS)
  return()
endif()
p2o_test(service_test p2o_harness p2o_stubs)
