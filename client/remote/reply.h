#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "cli/converter.h"
#include "p2o/v1/converter_service.pb.h"

namespace p2o::cli {

// Checks and stores the artifacts of one reply.
class Reply {
 public:
  Reply(const OpenArtifact& open, const ConverterControl& control) : open_(open), control_(control) {}

  void Start(const v1::Artifact& artifact);
  void Store(const v1::Chunk& chunk);
  bool has_begun() const { return !arrived_.empty(); }
  // Call once the server has said OK, with what its report lists, or null if none came. Throws if the reply
  // lacked anything.
  void Finish(const google::protobuf::RepeatedPtrField<v1::Artifact>* listed) const;

 private:
  const OpenArtifact& open_;
  const ConverterControl& control_;
  ByteSink* sink_ = nullptr;  // Null between artifacts.
  int64_t size_ = 0;
  int64_t received_ = 0;
  int64_t expected_ = 0;  // How far the sink has been told to expect bytes.
  uint32_t crc32c_ = 0;
  std::set<std::pair<v1::ArtifactKind, std::string>> arrived_;
};

}  // namespace p2o::cli
