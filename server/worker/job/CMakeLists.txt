# Runs the engine on a job's files, and what a server and a worker say about it. Free of gRPC.
find_package(Protobuf CONFIG REQUIRED)
add_library(p2o_job_messages STATIC job.proto)
protobuf_generate(TARGET p2o_job_messages PROTOC_OUT_DIR ${PROJECT_BINARY_DIR}/server
                  IMPORT_DIRS ${PROJECT_SOURCE_DIR}/server ${PROJECT_SOURCE_DIR}/proto)
target_include_directories(p2o_job_messages SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/server)
target_link_libraries(p2o_job_messages PUBLIC p2o_messages)

p2o_library(job PUBLIC p2o_job_messages p2o_pipeline)
