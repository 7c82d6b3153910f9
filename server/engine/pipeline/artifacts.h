#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pipeline/pipeline.h"

namespace p2o {

struct Skeleton;

// The label of the ONNX file in a report.
inline constexpr std::string_view kModelLabel = "model.onnx";

// Throws unless the name is empty, or one that ONNX's loaders look for beside the model.
void ValidateExternalDataName(std::string_view name);

// The files of one result, at most one of each kind. They are collected first, so that none is opened before
// all are certain. `report` holds the options, and gets what was written.
class Artifacts {
 public:
  // A small file, such as a calibration cache.
  void Add(v1::ArtifactKind kind, std::string name, std::string bytes);
  // The ONNX file and, if it needs them or the options ask, its external data.
  void AddModel(Skeleton skeleton, v1::Report& report);

  // In the order of their kinds, so the model is first. `on_progress` may throw to stop.
  void Write(const OpenArtifact& open, v1::Report& report,
             const std::function<void(int64_t done, int64_t total)>& on_progress) const;

 private:
  struct File {
    std::string name;
    std::vector<SharedBytes> pieces;
  };

  std::map<v1::ArtifactKind, File> files_;
};

}  // namespace p2o
