#include "service/rpc/download.h"

#include <crc32c/crc32c.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>

namespace p2o::service {

template <typename Response>
Download<Response>::Download(std::unique_ptr<Workspace> workspace, std::deque<v1::Artifact> artifacts,
                             Report report)
    : workspace_(std::move(workspace)), unsent_(std::move(artifacts)), report_(std::move(report)) {}

template <typename Response>
bool Download<Response>::Next(Response& response) {
  if (announced_) {
    NextChunk(*response.mutable_chunk());
  } else if (!unsent_.empty()) {
    *response.mutable_artifact() = unsent_.front();
    announced_ = true;
  } else if (report_) {
    *response.mutable_report() = std::move(*report_);
    report_.reset();
  } else {
    return false;
  }
  return true;
}

template <typename Response>
void Download<Response>::NextChunk(v1::Chunk& chunk) {
  constexpr int64_t kChunkBytes = 1 << 20;  // Each message costs a change of thread on both sides.
  const v1::Artifact& artifact = unsent_.front();
  std::string& data = *chunk.mutable_data();
  data.resize(std::min(kChunkBytes, artifact.size() - offset_));
  workspace_->result().Read(start_ + offset_, std::as_writable_bytes(std::span(data)));
  chunk.set_file_name(artifact.name());
  chunk.set_offset(offset_);
  offset_ += std::ssize(data);
  crc32c_ = crc32c::Extend(crc32c_, reinterpret_cast<const uint8_t*>(data.data()), data.size());
  if (offset_ < artifact.size()) return;

  chunk.set_crc32c(std::exchange(crc32c_, 0));
  start_ += std::exchange(offset_, 0);
  announced_ = false;
  unsent_.pop_front();
}

template class Download<v1::ConvertResponse>;
template class Download<v1::ConvertCheckpointResponse>;

}  // namespace p2o::service
