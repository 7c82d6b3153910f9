#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "service/rpc/download.h"
#include "service/rpc/job_call.h"

namespace p2o::service {
namespace {

class ConvertCall final : public JobCall<ConvertReactor, v1::ConvertRequest> {
 public:
  ConvertCall(const Backend& backend, grpc::CallbackServerContext& context)
      : JobCall("Convert", backend, context) {}

  void OnWriteDone(bool ok) override {
    WriteEnded();
    Step([&] { ok ? WriteNext() : EndAsCancelled(); });
  }

 protected:
  void Describe(const Header& header, Job& job) override {
    job.set_kind(Job::CONVERT);
    job.set_weights_file(header.weights_file());
    if (v1::Backend_IsValid(header.options().backend())) record().backend = header.options().backend();
  }

  void OnJobEvent(const JobEvent& event) override {
    if (event.has_artifact()) artifacts_.push_back(event.artifact());
    if (event.has_progress()) Announce(event.progress());
  }

  void OnResult(JobEvent result, std::unique_ptr<Workspace> workspace) override {
    v1::Report& report = *result.mutable_report();
    record().output_bytes = workspace->output_bytes();
    record().stage_times.assign(report.stage_times().begin(), report.stage_times().end());
    report.clear_stage_times();
    v1::StageTime& queued = *report.add_stage_times();
    queued.set_stage(v1::STAGE_QUEUE);
    queued.set_seconds(*record().queue_seconds);
    report.mutable_stage_times()->Add(record().stage_times.begin(), record().stage_times.end());
    download_.emplace(std::move(workspace), std::move(artifacts_), std::move(report));
    WriteNext();
  }

  void OnEnd() override { download_.reset(); }

 private:
  // Keeps only a stage's latest event, so that the worker never waits for the client.
  void Announce(const v1::Progress& progress) {
    if (!progress_.empty() && progress_.back().stage() == progress.stage()) progress_.pop_back();
    progress_.push_back(progress);
    WriteNext();
  }

  void WriteNext() {
    if (writing()) return;
    if (!progress_.empty()) {
      *response_.mutable_progress() = std::move(progress_.front());
      progress_.pop_front();
    } else if (!download_) {
      return;
    } else if (!download_->Next(response_)) {
      End(grpc::Status::OK);
      return;
    }
    record().sent_bytes += std::ssize(response_.chunk().data());
    WriteStarted();
    StartWrite(&response_);
  }

  std::deque<v1::Progress> progress_;
  std::deque<v1::Artifact> artifacts_;
  std::optional<Download> download_;
  v1::ConvertResponse response_;
};

}  // namespace

ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context) {
  return std::make_shared<ConvertCall>(backend, context)->Start();
}

}  // namespace p2o::service
