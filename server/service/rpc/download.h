#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/workspace.h"

namespace p2o::service {

// The result of one conversion, as reply messages. Not thread-safe.
template <typename Response>
class Download {
 public:
  using Report = std::remove_cvref_t<decltype(std::declval<Response>().report())>;

  // The artifacts lie end to end in the workspace's result.
  Download(std::unique_ptr<Workspace> workspace, std::deque<v1::Artifact> artifacts, Report report);

  // Sets `response` to the reply's next message, or returns false after the last.
  bool Next(Response& response);

 private:
  void NextChunk(v1::Chunk& chunk);

  std::unique_ptr<Workspace> workspace_;
  std::deque<v1::Artifact> unsent_;
  std::optional<Report> report_;

  // The reading position, within the first unsent artifact.
  bool announced_ = false;
  int64_t start_ = 0;
  int64_t offset_ = 0;
  uint32_t crc32c_ = 0;
};

}  // namespace p2o::service
