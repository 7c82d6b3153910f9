if(NOT P2O_BUILD_PROGRAMS)
  return()
endif()
find_program(P2O_OPENSSL openssl REQUIRED)
p2o_test(service_test p2o_harness p2o_stubs)
target_compile_definitions(service_test PRIVATE P2O_CLIENT_PATH="$<TARGET_FILE:p2o-client>"
                                                P2O_OPENSSL_PATH="${P2O_OPENSSL}")
add_dependencies(service_test p2o-client)
set_tests_properties(service_test PROPERTIES ENVIRONMENT "GTEST_FILTER=-Endurance.*")

# Runs some of the program's tests again, with servers in this mode.
function(p2o_service_test name isolation filter)
  add_test(NAME ${name} COMMAND service_test --gtest_brief=1 --gtest_filter=${filter} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT P2O_ISOLATION=${isolation})
endfunction()
p2o_service_test(service_test_on_threads thread "-Endurance.*:Isolation.*:RealClient.*:Access.*")
# These need `ctest -C full`.
p2o_service_test(endurance_test process "Endurance.*" CONFIGURATIONS full)
p2o_service_test(endurance_test_on_threads thread "Endurance.*" CONFIGURATIONS full)
