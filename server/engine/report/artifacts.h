#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/report/job.h"
#include "engine/report/stages.h"

namespace p2o {

struct SideFiles;
struct Skeleton;

// The files of one result. They are collected first, so that none is opened before all are certain.
class Artifacts {
 public:
  // A small file, such as a calibration cache.
  void Add(v1::ArtifactKind kind, std::string name, std::string bytes);
  void Add(v1::ArtifactKind kind, std::string name, std::vector<SharedBytes> pieces);
  void AddSideFiles(SideFiles files, v1::Report& report);
  // The ONNX file and, if it needs them or the report's options ask, its external data.
  void AddModel(Skeleton skeleton, v1::Report& report);

  // In the order of their kinds, so the model is first.
  void Write(const OpenArtifact& open, bool sha256, const Stages& stages,
             google::protobuf::RepeatedPtrField<v1::Artifact>& written) const;

 private:
  struct File {
    std::string name;
    std::vector<SharedBytes> pieces;
  };

  std::multimap<v1::ArtifactKind, File> files_;
};

}  // namespace p2o
