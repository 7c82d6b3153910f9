#include "remote/reply.h"

#include <algorithm>
#include <ranges>
#include <string_view>

#include "service/chunks/chunks.h"

namespace p2o::cli {
namespace {

Error DamagedReply(std::string_view fault) {
  return {Reason::kDamagedReply, Format("the server's reply is damaged: {}", fault),
          "Try again. If it recurs, check any proxy on the way to the server."};
}

// Only a folder's variables are several of one kind.
std::pair<v1::ArtifactKind, std::string> Key(const v1::Artifact& artifact) {
  return {artifact.kind(), artifact.kind() == v1::ARTIFACT_KIND_VARIABLE ? artifact.name() : ""};
}

}  // namespace

void Reply::Start(const v1::Artifact& artifact) {
  if (sink_ != nullptr) throw DamagedReply("a file is cut short");
  if (!arrived_.insert(Key(artifact)).second) throw DamagedReply("a file comes twice");
  sink_ = &open_(artifact);
  size_ = artifact.size();
  received_ = 0;
  expected_ = 0;
  crc32c_ = 0;
}

void Reply::Store(const v1::Chunk& chunk) {
  const absl::Cord& data = chunk.data();
  if (sink_ == nullptr || chunk.offset() != received_ || std::ssize(data) > size_ - received_) {
    throw DamagedReply("a chunk is out of place");
  }
  // In steps, as the size is only the server's word.
  if (received_ >= expected_) {
    expected_ = received_ + std::min<int64_t>(size_ - received_, 16 << 20);
    sink_->Expect(expected_ - received_);
  }
  sink_->WriteParts(service::PartsOf(data));
  received_ += std::ssize(data);
  crc32c_ = service::ExtendCrc32c(crc32c_, data);
  control_.on_transfer(Transfer::kDownload, received_, size_);
  if (!chunk.has_crc32c()) return;
  if (received_ != size_ || chunk.crc32c() != crc32c_) throw DamagedReply("a file fails its checksum");
  sink_ = nullptr;
}

void Reply::Finish(const google::protobuf::RepeatedPtrField<v1::Artifact>* listed) const {
  const auto arrived = [&](const v1::Artifact& artifact) { return arrived_.contains(Key(artifact)); };
  const auto is_result = [](v1::ArtifactKind kind) {
    return kind == v1::ARTIFACT_KIND_MODEL || kind == v1::ARTIFACT_KIND_CHECKPOINT ||
           kind == v1::ARTIFACT_KIND_VARIABLE;
  };
  if (sink_ != nullptr || listed == nullptr || !std::ranges::all_of(*listed, arrived) ||
      std::ranges::none_of(arrived_ | std::views::keys, is_result)) {
    throw DamagedReply("it is incomplete");
  }
}

}  // namespace p2o::cli
