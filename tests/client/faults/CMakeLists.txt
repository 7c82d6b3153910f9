if(NOT P2O_BUILD_PROGRAMS)
  return()
endif()

# Loaded before a sanitizer's runtime, so it must not need one.
add_library(p2o_file_faults MODULE file_faults.cc)
target_compile_options(p2o_file_faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(p2o_file_faults PRIVATE -fno-sanitize=all)
target_link_libraries(p2o_file_faults PRIVATE p2o_warnings)
