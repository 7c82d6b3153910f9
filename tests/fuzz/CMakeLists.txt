if(P2O_SANITIZERS STREQUAL thread)
  return() # Every target has one thread.
endif()

find_package(Crc32c CONFIG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

add_library(p2o_fuzz_targets STATIC checkpoint_targets.cc container_targets.cc graph_tree.cc mutation.cc
                                    pipeline_target.cc targets.cc verdict.cc)
target_include_directories(p2o_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(p2o_fuzz_targets PUBLIC p2o_pipeline p2o_warnings
                                       PRIVATE p2o_checkpoint Crc32c::crc32c LibArchive::LibArchive simdjson::simdjson
                                               absl::strings utf8_range::utf8_validity)
# The client's parsers, without the rest of it, which the engine's presets do not build.
target_sources(p2o_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/client/verify/npz.cc
                                        ${PROJECT_SOURCE_DIR}/client/verify/readable_file.cc)
foreach(parser input_shapes option_values python_literal)
  target_sources(p2o_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/client/cli/${parser}.cc)
endforeach()
target_include_directories(p2o_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/client)

add_library(p2o_fuzzer_entry OBJECT EXCLUDE_FROM_ALL libfuzzer.cc) # In every build, for clang-tidy.
target_link_libraries(p2o_fuzzer_entry PUBLIC p2o_fuzz_targets)
if(P2O_SANITIZERS MATCHES fuzzer)
  # Coverage of the mutator would only mislead the fuzzer, and slow it.
  set_source_files_properties(graph_tree.cc mutation.cc PROPERTIES COMPILE_OPTIONS -fno-sanitize=all
                                                                   SKIP_PRECOMPILE_HEADERS ON)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE p2o_fuzzer_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_executable(fuzz_replay replay.cc)
target_compile_definitions(fuzz_replay PRIVATE P2O_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_replay PRIVATE p2o_fuzz_targets)

# p2o_replay(TARGET inputs...) tests those inputs, those in inputs/TARGET, and 300 mutants of them all.
function(p2o_replay target)
  file(GLOB kept CONFIGURE_DEPENDS inputs/${target}/*)
  add_test(NAME fuzz_${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND fuzz_replay ${target} 300 0 ${PROJECT_BINARY_DIR}/findings ${kept} ${ARGN})
endfunction()

set(protobuf_graphs tests/data/tiny-cnn-fluid/__model__ tests/data/tiny-cnn-pdmodel/inference.pdmodel)
p2o_replay(protobuf ${protobuf_graphs})
p2o_replay(pir examples/tiny-cnn/inference.json)
p2o_replay(weights examples/tiny-cnn/inference.pdiparams)
p2o_replay(archive)
p2o_replay(config)
p2o_replay(npz)
p2o_replay(arguments)
foreach(target bert_config pickle safetensors tensorflow variable)
  p2o_replay(${target})
endforeach()
p2o_replay(pipeline examples/tiny-cnn/inference.json ${protobuf_graphs})

if(NOT P2O_SANITIZERS) # They have an `operator new` of their own.
  find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
  add_executable(fuzz_growth measured_conversion.cc)
  target_include_directories(fuzz_growth PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_growth PRIVATE p2o_pipeline p2o_warnings)
  add_test(NAME fuzz_growth COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/growth.py
                                    $<TARGET_FILE:fuzz_growth> --named --draws 20)
  set_tests_properties(fuzz_growth PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
endif()
