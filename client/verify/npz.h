#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "engine/base/error.h"
#include "engine/graph/tensor.h"

namespace p2o::verify {

struct Array {
  std::string descr;             // NumPy's code for the element type, such as "<f4".
  std::optional<Tensor> tensor;  // Unset for text, objects and other things that no tensor holds.
};

// The arrays of a file from numpy.savez or savez_compressed, by key. Nothing is unpickled. Wide unsigned
// integers come as the next signed type, and two raw bytes as bfloat16.
std::map<std::string, Array> ReadNpz(const std::filesystem::path& path);

Error BadRecording(std::string message, std::string remedy);

}  // namespace p2o::verify
