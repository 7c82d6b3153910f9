find_package(absl CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
p2o_library(rpc PUBLIC p2o_jobs p2o_machine p2o_runner p2o_stubs
            PRIVATE p2o_access absl::log_globals absl::log_initialize absl::log_sink_registry
                    gRPC::grpc++_reflection prometheus-cpp::pull spdlog::spdlog utf8_range::utf8_validity)
