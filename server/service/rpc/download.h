#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/workspace.h"

namespace p2o::service {

// The result of one conversion, as reply messages. Not thread-safe.
class Download {
 public:
  // The artifacts lie end to end in the workspace's result.
  Download(std::unique_ptr<Workspace> workspace, std::deque<v1::Artifact> artifacts, v1::Report report);

  // Sets `response` to the reply's next message, or returns false after the last.
  bool Next(v1::ConvertResponse& response);

 private:
  void NextChunk(v1::Chunk& chunk);

  std::unique_ptr<Workspace> workspace_;
  std::deque<v1::Artifact> unsent_;
  std::optional<v1::Report> report_;

  // The reading position, within the first unsent artifact.
  bool announced_ = false;
  int64_t start_ = 0;
  int64_t offset_ = 0;
  uint32_t crc32c_ = 0;
};

}  // namespace p2o::service
