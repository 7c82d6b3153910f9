#pragma once

// Targets for the files that hold other files. A checksum would stop most mutants of those at the door.

#include <string>
#include <string_view>

#include "tests/fuzz/mutation.h"

namespace p2o::fuzz {

std::string ReadArchive(std::string_view input);
// Changes one header of a tar, and mends its checksum.
std::string MutateTar(std::string_view input, std::string_view donor, Random& random);

// Takes an .npz file, or else one array, which it puts in a sound zip.
std::string ReadArrays(std::string_view input);

}  // namespace p2o::fuzz
