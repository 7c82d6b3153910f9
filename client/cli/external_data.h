#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace p2o::cli {

// The data files that an ONNX model refers to.
struct DataReferences {
  bool is_ours = false;                  // Whether p2o wrote the model.
  std::map<std::string, int64_t> sizes;  // Where the last tensor ends, by location.
};

// It reads no weights, and any file may be given. Of one that is no model, or is damaged, it gives what it
// found.
DataReferences ReadDataReferences(const std::filesystem::path& model);

}  // namespace p2o::cli
