p2o_library(checkpoint PUBLIC p2o_paddle PRIVATE absl::strings Crc32c::crc32c simdjson::simdjson ZLIB::ZLIB)
p2o_kernels(checkpoint)
