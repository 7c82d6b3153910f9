if(NOT P2O_BUILD_PROGRAMS)
  return()
endif()

# Runs the real programs, for the tests of the service and of the client.
find_package(LibArchive REQUIRED)
p2o_library(harness PUBLIC p2o_pipeline PRIVATE LibArchive::LibArchive)
target_include_directories(p2o_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(p2o_harness PRIVATE P2O_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               P2O_SERVER_PATH="$<TARGET_FILE:p2o-server>")
add_dependencies(p2o_harness p2o-server)
target_compile_definitions(p2o_harness PRIVATE P2O_DISK_FAULTS_PATH="$<TARGET_FILE:p2o_disk_faults>")
add_dependencies(p2o_harness p2o_disk_faults)
