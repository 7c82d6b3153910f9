# Free of gRPC, so that ThreadSanitizer can test it.
find_package(Threads REQUIRED)
p2o_library(jobs PUBLIC p2o_base p2o_chunks Threads::Threads)
