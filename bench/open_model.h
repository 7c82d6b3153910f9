#pragma once

#include <fcntl.h>

#include <filesystem>

#include "engine/pipeline/pipeline.h"

namespace p2o::bench {

// A graph and its weights, open until the program ends. Any number of threads may read them.
class OpenModel {
 public:
  OpenModel(const std::filesystem::path& graph, const std::filesystem::path& weights) {
    for (const std::filesystem::path& path : {graph, weights}) {
      const auto size = static_cast<int64_t>(std::filesystem::file_size(path));
      files_.Add(path.filename(), FileBytes({.fd = open(path.c_str(), O_RDONLY), .offset = 0}, size));
    }
  }

  ModelSource source() const { return {.files = &files_}; }

 private:
  FileMap files_;
};

}  // namespace p2o::bench
