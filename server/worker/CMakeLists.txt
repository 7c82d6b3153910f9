add_subdirectory(job)
if(NOT P2O_BUILD_PROGRAMS)
  return()
endif()

add_executable(p2o-worker main.cc warm_up.cc)
target_link_libraries(p2o-worker PRIVATE p2o_warnings p2o_job p2o_graph)
# Or each fork would look the same symbols up again.
target_link_options(p2o-worker PRIVATE LINKER:-z,now)
