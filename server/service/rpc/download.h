#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>

#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/workspace.h"
#include "worker/job/job.pb.h"

namespace p2o::service {

// The result of one conversion, as reply messages. Not thread-safe.
template <typename Response>
class Download {
 public:
  Download(std::unique_ptr<Workspace> workspace, std::deque<v1::Artifact> artifacts,
           worker::JobEvent::Success success);

  // Sets `response` to the reply's next message, or returns false after the last.
  bool Next(int64_t chunk_bytes, Response& response);

 private:
  void NextChunk(int64_t chunk_bytes, v1::Chunk& chunk);

  std::unique_ptr<Workspace> workspace_;
  std::deque<v1::Artifact> unsent_;
  std::optional<worker::JobEvent::Success> success_;  // Until the report is sent.

  // The reading position, within the first unsent artifact.
  bool announced_ = false;
  int64_t start_ = 0;
  int64_t offset_ = 0;
  uint32_t crc32c_ = 0;
};

}  // namespace p2o::service
