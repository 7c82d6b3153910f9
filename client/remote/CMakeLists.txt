# All of the client that needs gRPC, whose libraries take longer to load than a small model takes to convert.
# So it is a module, which p2o-client loads for --server, and which finds the engine in that program.
find_package(absl CONFIG REQUIRED)
find_package(Crc32c CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Protobuf CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(p2o_remote MODULE ${sources})
target_include_directories(p2o_remote PRIVATE ${PROJECT_SOURCE_DIR}/client)
set_target_properties(p2o_remote PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# These are linked as bare objects: a second copy of the messages below them would be registered twice.
foreach(part p2o_access p2o_chunks p2o_rpc_messages p2o_stubs)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(p2o_remote PRIVATE $<COMPILE_ONLY:${part}> $<TARGET_OBJECTS:${part}>)
  add_dependencies(p2o_remote ${part})
endforeach()
target_link_libraries(p2o_remote PRIVATE $<COMPILE_ONLY:p2o_pipeline> p2o_warnings absl::log_globals
                                         Crc32c::crc32c gRPC::grpc++ OpenSSL::Crypto utf8_range::utf8_validity)
