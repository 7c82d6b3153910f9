#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cli/converter.h"
#include "p2o/v1/converter_service.pb.h"

namespace p2o::cli {

// The chosen files of a model or a checkpoint, as a header and chunks. It can be sent any number of times.
class Upload {
 public:
  Upload(const ModelSource& source, const FileSelection& selection);
  explicit Upload(const CheckpointSource& source);

  v1::ConvertHeader ConvertHeader(const v1::ConvertOptions& options) const;
  v1::ConvertCheckpointHeader CheckpointHeader(const v1::CheckpointOptions& options) const;
  v1::InspectHeader InspectHeader(const InspectOptions& options) const;

  // Puts each piece in `chunk` and calls `send`, until that returns false. Says whether all were sent.
  bool Send(v1::Chunk& chunk, const std::function<bool()>& send, const ConverterControl& control) const;

 private:
  void Add(const FileSet& files, const std::vector<std::string>& names, const std::string& folder);

  std::string graph_file_;
  std::string weights_file_;
  std::string checkpoint_;
  std::vector<v1::FileInfo> files_;
  std::vector<SharedBytes> contents_;
  int64_t total_bytes_ = 0;
};

}  // namespace p2o::cli
