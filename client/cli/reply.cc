#include "cli/reply.h"

#include <crc32c/crc32c.h>

#include <algorithm>
#include <span>
#include <string_view>

namespace p2o::cli {
namespace {

Error DamagedReply(std::string_view fault) {
  return {ErrorKind::kIo, "DAMAGED_REPLY", Format("the server's reply is damaged: {}", fault),
          "Try again. If it recurs, check any proxy on the way to the server."};
}

}  // namespace

void Reply::Take(const v1::ConvertResponse& response) {
  if (response.has_progress()) control_.on_progress(response.progress());
  if (response.has_chunk()) Store(response.chunk());
  if (response.has_report()) report_ = response.report();
  if (response.has_artifact()) {
    if (sink_ != nullptr) throw DamagedReply("a file is cut short");
    if (!kinds_.insert(response.artifact().kind()).second) throw DamagedReply("a file comes twice");
    sink_ = &open_(response.artifact());
    size_ = response.artifact().size();
    received_ = 0;
    expected_ = 0;
    crc32c_ = 0;
  }
}

void Reply::Store(const v1::Chunk& chunk) {
  const std::string& data = chunk.data();
  if (sink_ == nullptr || chunk.offset() != received_ || std::ssize(data) > size_ - received_) {
    throw DamagedReply("a chunk is out of place");
  }
  // In steps, as the size is only the server's word.
  if (received_ >= expected_) {
    expected_ = received_ + std::min<int64_t>(size_ - received_, 16 << 20);
    sink_->Expect(expected_ - received_);
  }
  sink_->Write(std::as_bytes(std::span(data)));
  received_ += std::ssize(data);
  crc32c_ = crc32c::Extend(crc32c_, reinterpret_cast<const uint8_t*>(data.data()), data.size());
  control_.on_transfer(Transfer::kDownload, received_, size_);
  if (!chunk.has_crc32c()) return;
  if (received_ != size_ || chunk.crc32c() != crc32c_) throw DamagedReply("a file fails its checksum");
  sink_ = nullptr;
}

v1::Report Reply::Finish() const {
  const auto arrived = [&](const v1::Artifact& artifact) { return kinds_.contains(artifact.kind()); };
  if (sink_ != nullptr || !kinds_.contains(v1::ARTIFACT_KIND_MODEL) || !report_ ||
      !std::ranges::all_of(report_->artifacts(), arrived)) {
    throw DamagedReply("it is incomplete");
  }
  return *report_;
}

}  // namespace p2o::cli
