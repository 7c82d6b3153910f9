#pragma once

// Finds a checkpoint among files. Content decides a file's format; names choose among several.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/file_set.h"

namespace p2o::checkpoint {

// The numbers are those of p2o.v1.CheckpointFormat.
enum class FileFormat : uint8_t {
  kSafetensors = 1,
  kPyTorch = 2,
  kPdparams = 3,
  kPaddleFolder = 4,
  kTensorFlow = 5
};

struct Location {
  FileFormat format;
  std::string path;  // A file, TensorFlow's index, or a folder: empty or with a closing slash.
  // All that is read. Among just these files, the same `chosen` gives the same location.
  std::vector<std::string> files;
  std::optional<int64_t> latest_step;  // Set if the step decided.
};

// `files` must list its subfolders too. `chosen` is a file, a prefix, a folder, or empty for all of them.
// Where there is nothing like a checkpoint, the first problem's reason is NO_CHECKPOINT.
Location Locate(const FileSet& files, std::string_view chosen);

}  // namespace p2o::checkpoint
