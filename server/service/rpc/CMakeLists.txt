find_package(Crc32c CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
p2o_library(rpc PUBLIC p2o_jobs p2o_pipeline p2o_stubs
            PRIVATE Crc32c::crc32c prometheus-cpp::pull spdlog::spdlog gRPC::grpc++_reflection)
