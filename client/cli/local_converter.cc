#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

#include "cli/converter.h"

namespace p2o::cli {
namespace {

class LocalConverter final : public Converter {
 public:
  explicit LocalConverter(ConverterControl control)
      : job_{.stop = expired_.get_token(), .on_progress = std::move(control.on_progress)} {
    if (!control.deadline) return;
    timer_ = std::jthread([this, deadline = *control.deadline](const std::stop_token& done) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any().wait_until(lock, done, deadline, [] { return false; });
      expired_.request_stop();
    });
  }

  v1::Report Convert(const ModelSource& source, const v1::ConvertOptions& options,
                     const OpenArtifact& open) override {
    return Timed([&] { return p2o::Convert(source, options, open, job_); });
  }

  v1::CheckpointReport ConvertCheckpoint(const CheckpointSource& source, const v1::CheckpointOptions& options,
                                         const OpenArtifact& open) override {
    return Timed([&] { return p2o::ConvertCheckpoint(source, options, open, job_); });
  }

  v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options) override {
    return Timed([&] { return p2o::Inspect(source, options, job_); });
  }

 private:
  template <typename Job>
  static std::invoke_result_t<Job> Timed(Job job) {
    try {
      return job();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kCancelled) throw TimedOut();
      throw;
    }
  }

  std::stop_source expired_;
  JobControl job_;
  std::jthread timer_;
};

}  // namespace

std::unique_ptr<Converter> MakeLocalConverter(ConverterControl control) {
  return std::make_unique<LocalConverter>(std::move(control));
}

}  // namespace p2o::cli
