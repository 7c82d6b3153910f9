#pragma once

#include <string>
#include <string_view>

#include "engine/archive/unpack.h"
#include "engine/pipeline/pipeline.h"

namespace p2o {

// Told by content.
bool IsArchive(const ByteSource& file);

// The files of an archive, as a model's source. Like the rest of the pipeline, it throws only Error.
class ArchivedModel {
 public:
  // `inside` is empty, or chooses among several models: it is a graph file in the archive, a folder, or a
  // graph's name without its extension. It throws unless that leaves exactly one model.
  ArchivedModel(std::string_view name, const SharedBytes& archive, std::string_view inside,
                const UnpackControl& control);

  // Adds a file from elsewhere, and gives its label.
  std::string Add(std::string name, const SharedBytes& bytes);

  ModelSource source(std::string weights_file = "") const {
    return {.files = &files_, .graph_file = graph_file_, .weights_file = std::move(weights_file)};
  }

 private:
  FileMap files_;
  std::string graph_file_;
};

}  // namespace p2o
