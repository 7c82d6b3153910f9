#include <deque>
#include <memory>
#include <utility>

#include "service/rpc/download.h"
#include "service/rpc/job_call.h"
#include "service/rpc/request_source.h"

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
  void CheckHeader(const Header& header) override { ValidateOptions(header.options()); }

  void OnQueued() override {
    v1::Progress progress;
    progress.set_stage(v1::STAGE_QUEUE);
    Announce(progress);
  }

  void Run(const Header& header, const FileSet& files, std::stop_token stop) override {
    const JobControl control{.stop = std::move(stop), .on_progress = [this](const v1::Progress& progress) {
                               Step([&] { Announce(progress); });
                             }};
    const RequestSource source(
        {.files = &files, .graph_file = header.graph_file(), .weights_file = header.weights_file()},
        options(), control);
    auto download = std::make_unique<Download>(options().spool_dir);
    v1::Report report = Convert(
        source.get(), header.options(),
        [&](const v1::Artifact& artifact) -> ByteSink& { return download->Add(artifact); }, control);
    Step([&] {
      std::vector<v1::StageTime>& times = record().stage_times;  // So far, the time in the queue.
      if (source.unpack_time()) times.push_back(*source.unpack_time());
      times.insert(times.end(), report.stage_times().begin(), report.stage_times().end());
      report.mutable_stage_times()->Assign(times.begin(), times.end());
      download->Close(std::move(report));
      download_ = std::move(download);
      WriteNext();
    });
  }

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
  std::unique_ptr<Download> download_;
  v1::ConvertResponse response_;
};

}  // namespace

ConvertReactor* StartConvertCall(const Backend& backend, grpc::CallbackServerContext& context) {
  return std::make_shared<ConvertCall>(backend, context)->Start();
}

}  // namespace p2o::service
