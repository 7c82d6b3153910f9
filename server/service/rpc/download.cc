#include "service/rpc/download.h"

#include <algorithm>
#include <utility>

#include "service/chunks/chunks.h"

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
  const v1::Artifact& artifact = unsent_.front();
  const int64_t length = std::min(kChunkBytes, artifact.size() - offset_);
  chunk.set_data(ReadChunk(workspace_->result(), start_ + offset_, length));
  chunk.set_file_name(artifact.name());
  chunk.set_offset(offset_);
  offset_ += length;
  crc32c_ = ExtendCrc32c(crc32c_, chunk.data());
  if (offset_ < artifact.size()) return;

  chunk.set_crc32c(std::exchange(crc32c_, 0));
  start_ += std::exchange(offset_, 0);
  announced_ = false;
  unsent_.pop_front();
}

template class Download<v1::ConvertResponse>;
template class Download<v1::ConvertCheckpointResponse>;

}  // namespace p2o::service
