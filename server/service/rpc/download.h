#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>

#include "engine/base/byte_sink.h"
#include "p2o/v1/converter_service.pb.h"
#include "service/jobs/spool.h"

namespace p2o::service {

// The result of one conversion: a worker writes it to a spool, and the call then reads it as reply
// messages. Not thread-safe.
class Download {
 public:
  explicit Download(const std::filesystem::path& spool_folder) : spool_(spool_folder), sink_(spool_.fd()) {}

  // The sink for the artifact's bytes.
  ByteSink& Add(const v1::Artifact& artifact);
  void Close(v1::Report report);

  // After Close: sets `response` to the reply's next message, or returns false after the last.
  bool Next(v1::ConvertResponse& response);

 private:
  void NextChunk(v1::Chunk& chunk);

  Spool spool_;
  FileSink sink_;
  std::deque<v1::Artifact> unsent_;
  std::optional<v1::Report> report_;

  // The reading position, within the first unsent artifact.
  bool announced_ = false;
  int64_t start_ = 0;
  int64_t offset_ = 0;
  uint32_t crc32c_ = 0;
};

}  // namespace p2o::service
