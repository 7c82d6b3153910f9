# What the machine has, and the defaults that follow from it.
find_package(absl CONFIG REQUIRED)
p2o_library(machine PUBLIC p2o_base PRIVATE absl::strings)
