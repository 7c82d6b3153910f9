# The files that hold tokens and certificates. The client reads its own with the same code.
find_package(absl CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
p2o_library(access PUBLIC p2o_base PRIVATE absl::strings OpenSSL::Crypto)
