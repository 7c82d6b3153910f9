find_package(absl CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

add_library(p2o_standard_services STATIC health.proto reflection.proto)
protobuf_generate(TARGET p2o_standard_services PROTOC_OUT_DIR ${PROJECT_BINARY_DIR}/server
                  IMPORT_DIRS ${PROJECT_SOURCE_DIR}/server)
target_include_directories(p2o_standard_services SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/server)
target_link_libraries(p2o_standard_services PUBLIC protobuf::libprotobuf)

p2o_library(rpc PUBLIC p2o_jobs p2o_machine p2o_runner p2o_stubs
            PRIVATE p2o_access p2o_standard_services absl::log_globals absl::log_initialize absl::log_sink_registry
                    prometheus-cpp::pull spdlog::spdlog utf8_range::utf8_validity)
