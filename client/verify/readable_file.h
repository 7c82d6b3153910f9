#pragma once

#include <filesystem>
#include <fstream>

namespace p2o::verify {

// Throws an error for the user unless `path` is a regular file that can be read.
std::ifstream OpenReadable(const std::filesystem::path& path);

}  // namespace p2o::verify
