# The libraries' headers cost more to parse than most sources do, so targets share three precompiled sets.

# p2o_precompile(NAME HEADERS headers... [LINK libraries...] FOR targets...). Each target must have the
# definitions that the libraries bring, and may not be position-independent.
function(p2o_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LINK;FOR")
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE p2o_warnings ${arg_LINK})
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  foreach(target IN LISTS arg_FOR)
    if(TARGET ${target})
      target_precompile_headers(${target} REUSE_FROM ${name})
    endif()
  endforeach()
endfunction()

set(standard <algorithm> <array> <cmath> <deque> <filesystem> <format> <functional> <list> <map> <memory> <optional>
             <ranges> <set> <span> <stop_token> <string> <unordered_map> <unordered_set> <variant> <vector>)
set(messages ${standard} <p2o/v1/conversion.pb.h>)

p2o_precompile(p2o_standard_headers HEADERS ${standard}
  FOR p2o_base p2o_graph p2o_paddle p2o_ops p2o_passes p2o_decompose p2o_legalize p2o_precision
      p2o_checkpoint p2o_archive p2o_onnx p2o_jobs
      p2o_machine fuzz_replay oracle_self_test)
p2o_precompile(p2o_message_headers HEADERS ${messages} LINK p2o_messages
  FOR p2o_consumers p2o_options p2o_metadata p2o_report p2o_sources p2o_pipeline
      p2o_job p2o-worker p2o_runner p2o_rpc p2o-server p2o_verify p2o_cli p2o_fuzz_targets p2o_harness
      oracle_test)
if(P2O_BUILD_TESTS)
  p2o_precompile(p2o_test_headers HEADERS ${messages} <gmock/gmock.h> LINK p2o_messages GTest::gmock
    FOR engine_test service_test jobs_test client_test verify_test)
endif()
