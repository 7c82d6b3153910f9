# The bytes of a transfer. The client sends and checks its own with the same code.
find_package(absl CONFIG REQUIRED)
find_package(Crc32c CONFIG REQUIRED)
p2o_library(chunks PUBLIC p2o_base absl::cord PRIVATE Crc32c::crc32c)
