# Free of gRPC, so that ThreadSanitizer can test it.
find_package(Crc32c CONFIG REQUIRED)
find_package(Threads REQUIRED)
p2o_library(jobs PUBLIC p2o_base Threads::Threads PRIVATE Crc32c::crc32c)
