#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "cli/converter.h"
#include "p2o/v1/converter_service.pb.h"

namespace p2o::cli {

// Follows the messages of one Convert reply: it passes progress on, and checks and stores artifacts.
class Reply {
 public:
  Reply(const OpenArtifact& open, const ConverterControl& control) : open_(open), control_(control) {}

  void Take(const v1::ConvertResponse& response);
  // Call once the server has said OK. Throws if the reply lacked anything.
  v1::Report Finish() const;

 private:
  void Store(const v1::Chunk& chunk);

  const OpenArtifact& open_;
  const ConverterControl& control_;
  ByteSink* sink_ = nullptr;  // Null between artifacts.
  int64_t size_ = 0;
  int64_t received_ = 0;
  int64_t expected_ = 0;  // How far the sink has been told to expect bytes.
  uint32_t crc32c_ = 0;
  std::set<v1::ArtifactKind> kinds_;
  std::optional<v1::Report> report_;
};

}  // namespace p2o::cli
