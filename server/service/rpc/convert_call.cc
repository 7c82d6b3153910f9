#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "service/rpc/download.h"
#include "service/rpc/job_call.h"

namespace p2o::service {
namespace {

// A call whose reply is progress, then files, then a report.
template <typename Request, typename Response>
class ConversionCall : public JobCall<grpc::ServerBidiReactor<Request, Response>, Request> {
 public:
  using JobCall<grpc::ServerBidiReactor<Request, Response>, Request>::JobCall;

  void OnWriteDone(bool ok) final {
    this->WriteEnded();
    this->Step([&] { ok ? WriteNext() : this->EndAsCancelled(); });
  }

 protected:
  using Report = Download<Response>::Report;

  virtual Report& ReportOf(JobEvent& result) const = 0;

  void OnJobEvent(const JobEvent& event) final {
    if (event.has_artifact()) artifacts_.push_back(event.artifact());
    if (event.has_progress()) Announce(event.progress());
  }

  void OnResult(JobEvent result, std::unique_ptr<Workspace> workspace) final {
    Report& report = ReportOf(result);
    RequestRecord& record = this->record();
    record.output_bytes = workspace->output_bytes();
    record.stage_times.assign(report.stage_times().begin(), report.stage_times().end());
    report.clear_stage_times();
    v1::StageTime& queued = *report.add_stage_times();
    queued.set_stage(v1::STAGE_QUEUE);
    queued.set_seconds(*record.queue_seconds);
    report.mutable_stage_times()->Add(record.stage_times.begin(), record.stage_times.end());
    download_.emplace(std::move(workspace), std::move(artifacts_), std::move(report));
    WriteNext();
  }

  void OnEnd() final { download_.reset(); }

 private:
  // Keeps only a stage's latest event, so that the worker never waits for the client.
  void Announce(const v1::Progress& progress) {
    if (!progress_.empty() && progress_.back().stage() == progress.stage()) progress_.pop_back();
    progress_.push_back(progress);
    WriteNext();
  }

  void WriteNext() {
    if (this->writing()) return;
    if (!progress_.empty()) {
      *response_.mutable_progress() = std::move(progress_.front());
      progress_.pop_front();
    } else if (!download_) {
      return;
    } else if (!download_->Next(response_)) {
      this->End(grpc::Status::OK);
      return;
    }
    this->record().sent_bytes += std::ssize(response_.chunk().data());
    this->WriteStarted();
    this->StartWrite(&response_);
  }

  std::deque<v1::Progress> progress_;
  std::deque<v1::Artifact> artifacts_;
  std::optional<Download<Response>> download_;
  Response response_;
};

class ConvertCall final : public ConversionCall<v1::ConvertRequest, v1::ConvertResponse> {
 public:
  ConvertCall(const Backend& backend, grpc::CallbackServerContext& context)
      : ConversionCall("Convert", backend, context) {}

 protected:
  void Describe(const Header& header, Job& job) override {
    job.set_kind(Job::CONVERT);
    *job.mutable_options() = header.options();
    job.set_graph_file(header.graph_file());
    job.set_weights_file(header.params_file());
    job.set_checkpoint(header.checkpoint());
    if (v1::Backend_IsValid(header.options().backend())) record().backend = header.options().backend();
  }

  Report& ReportOf(JobEvent& result) const override { return *result.mutable_report(); }
};

class CheckpointCall final
    : public ConversionCall<v1::ConvertCheckpointRequest, v1::ConvertCheckpointResponse> {
 public:
  CheckpointCall(const Backend& backend, grpc::CallbackServerContext& context)
      : ConversionCall("ConvertCheckpoint", backend, context) {}

 protected:
  void Describe(const Header& header, Job& job) override {
    job.set_kind(Job::CONVERT_CHECKPOINT);
    *job.mutable_checkpoint_options() = header.options();
    job.set_checkpoint(header.checkpoint());
  }

  Report& ReportOf(JobEvent& result) const override { return *result.mutable_checkpoint_report(); }
};

}  // namespace

ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context) {
  return std::make_shared<ConvertCall>(backend, context)->Start();
}

CheckpointReactor* StartCheckpointCall(const Backend& backend, grpc::CallbackServerContext& context) {
  return std::make_shared<CheckpointCall>(backend, context)->Start();
}

}  // namespace p2o::service
