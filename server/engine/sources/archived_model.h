#pragma once

#include <string>
#include <string_view>

#include "engine/archive/unpack.h"
#include "engine/report/job.h"
#include "engine/sources/model_source.h"

namespace p2o {

// Told by content.
bool IsArchive(const ByteSource& file);

// The files of an archive, as a model's source. Like the rest of the pipeline, it throws only Error.
class ArchivedModel {
 public:
  // The job's `stop` and `on_progress` take the place of those in `unpack`, and it sets `is_wanted`.
  // `inside` is empty, or chooses among several models: it is a graph file in the archive, a folder, or a
  // graph's name without its extension. It throws unless that leaves exactly one model.
  ArchivedModel(std::string_view name, const SharedBytes& archive, std::string_view inside,
                UnpackControl unpack, const JobControl& job);

  // Adds a file from elsewhere, and gives its label.
  std::string Add(std::string name, const SharedBytes& bytes);

  ModelSource source(std::string weights_file = "") const {
    return {.files = &files_, .graph_file = graph_file_, .weights_file = std::move(weights_file)};
  }

  // Puts the time that unpacking took before those of the other stages.
  void AddTime(v1::Report& report) const;

 private:
  FileMap files_;
  std::string graph_file_;
  google::protobuf::RepeatedPtrField<v1::StageTime> times_;
};

}  // namespace p2o
