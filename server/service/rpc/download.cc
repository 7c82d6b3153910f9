#include "service/rpc/download.h"

#include <algorithm>
#include <utility>

#include "service/chunks/chunks.h"
#include "service/rpc/report.h"

namespace p2o::service {

template <typename Response>
Download<Response>::Download(std::unique_ptr<Workspace> workspace, std::deque<v1::Artifact> artifacts,
                             worker::JobEvent::Success success)
    : workspace_(std::move(workspace)), unsent_(std::move(artifacts)), success_(std::move(success)) {}

template <typename Response>
bool Download<Response>::Next(int64_t chunk_bytes, Response& response) {
  if (announced_) {
    NextChunk(chunk_bytes, *response.mutable_chunk());
  } else if (!unsent_.empty()) {
    *response.mutable_artifact() = unsent_.front();
    announced_ = true;
  } else if (success_) {
    SetReport(Response::kReportFieldNumber, *success_, *workspace_, response);
    success_.reset();
  } else {
    return false;
  }
  return true;
}

template <typename Response>
void Download<Response>::NextChunk(int64_t chunk_bytes, v1::Chunk& chunk) {
  const v1::Artifact& artifact = unsent_.front();
  const int64_t length = std::min(chunk_bytes, artifact.size() - offset_);
  chunk.set_data(ReadChunk(workspace_->artifacts(), start_ + offset_, length));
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
