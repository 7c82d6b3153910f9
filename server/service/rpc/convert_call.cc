#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "service/chunks/chunks.h"
#include "service/rpc/download.h"
#include "service/rpc/job_reactor.h"

namespace p2o::service {
namespace {

using worker::Job;
using worker::JobEvent;

// A call whose reply is progress, then files, then a report.
template <typename Request, typename Response>
class ConversionCall : public JobReactor<ConvertReactor, Request> {
 public:
  using JobReactor<ConvertReactor, Request>::JobReactor;

  void OnWriteDone(bool ok) final {
    this->WriteEnded();
    this->Step([&] { ok ? WriteNext() : this->EndAsCancelled(); });
  }

 protected:
  void OnJobEvent(const JobEvent& event) final {
    if (event.has_progress()) Announce(event.progress());
    if (!event.has_artifact()) return;
    this->ChargeMemory(static_cast<int64_t>(event.artifact().SpaceUsedLong()));
    artifacts_.push_back(event.artifact());
  }

  void OnSilence() final { Announce(latest_); }

  void OnResult(const JobEvent::Success& success, std::unique_ptr<Workspace> workspace) final {
    RequestRecord& record = this->record();
    record.output_bytes = workspace->artifacts().size();
    record.stage_times.assign(success.stage_times().begin(), success.stage_times().end());
    download_.emplace(std::move(workspace), std::move(artifacts_), success);
    WriteNext();
  }

  void OnEnd() final { download_.reset(); }

 private:
  static constexpr int64_t kLeastChunkBytes = TransferClock::kStepBytes;

  // Keeps only a stage's latest event, so that the worker never waits for the client.
  void Announce(const v1::Progress& progress) {
    latest_ = progress;
    latest_.DiscardUnknownFields();
    if (!progress_.empty() &&
        (progress_.back().stage() == latest_.stage() || progress_.size() > 2 * v1::Stage_ARRAYSIZE)) {
      progress_.pop_back();
    }
    progress_.push_back(latest_);
    WriteNext();
  }

  // Large chunks are faster. A caller earns them by reading, so that one which reads slowly or never holds
  // little memory, and shows its progress in small steps.
  void SizeNextChunk() {
    const bool keeps_up = Clock::now() - write_started_ < this->stall_timeout() / 16;
    const int64_t size = std::min(2 * last_chunk_bytes_, kChunkBytes);
    if (!keeps_up) {
      chunk_bytes_ = kLeastChunkBytes;
      this->TryChargeChunk(0);
    } else if (size > chunk_bytes_ && this->TryChargeChunk(size)) {
      chunk_bytes_ = size;
    }
  }

  void WriteNext() {
    if (this->writing()) return;
    if (last_chunk_bytes_ > 0) SizeNextChunk();
    Response response;
    if (!progress_.empty()) {
      *response.mutable_progress() = std::move(progress_.front());
      progress_.pop_front();
    } else if (!download_) {
      return;
    } else if (!download_->Next(chunk_bytes_, response)) {
      this->End(grpc::Status::OK);
      return;
    }
    last_chunk_bytes_ = std::ssize(response.chunk().data());
    this->record().sent_bytes += last_chunk_bytes_;
    response_ = Encode(response);
    write_started_ = Clock::now();
    this->WriteStarted(static_cast<int64_t>(response_.Length()));
    this->StartWrite(&response_);
  }

  v1::Progress latest_;
  std::deque<v1::Progress> progress_;
  std::deque<v1::Artifact> artifacts_;
  std::optional<Download<Response>> download_;
  int64_t chunk_bytes_ = kLeastChunkBytes;
  int64_t last_chunk_bytes_ = 0;
  Clock::time_point write_started_;
  grpc::ByteBuffer response_;
};

class ConvertCall final : public ConversionCall<v1::ConvertRequest, v1::ConvertResponse> {
 public:
  ConvertCall(const Backend& backend, grpc::CallbackServerContext& context)
      : ConversionCall("Convert", backend, context) {}

 protected:
  Job Describe(const Header& header) override {
    Job job;
    job.set_kind(Job::CONVERT);
    *job.mutable_options() = header.options();
    job.set_graph_file(header.graph_file());
    job.set_weights_file(header.params_file());
    job.set_checkpoint(header.checkpoint());
    if (v1::Backend_IsValid(header.options().backend())) record().backend = header.options().backend();
    return job;
  }
};

class CheckpointCall final
    : public ConversionCall<v1::ConvertCheckpointRequest, v1::ConvertCheckpointResponse> {
 public:
  CheckpointCall(const Backend& backend, grpc::CallbackServerContext& context)
      : ConversionCall("ConvertCheckpoint", backend, context) {}

 protected:
  Job Describe(const Header& header) override {
    Job job;
    job.set_kind(Job::CONVERT_CHECKPOINT);
    *job.mutable_checkpoint_options() = header.options();
    job.set_checkpoint(header.checkpoint());
    return job;
  }
};

}  // namespace

ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context) {
  return std::make_shared<ConvertCall>(backend, context)->Start();
}

ConvertReactor* StartCheckpointCall(const Backend& backend, grpc::CallbackServerContext& context) {
  return std::make_shared<CheckpointCall>(backend, context)->Start();
}

}  // namespace p2o::service
