#include "service/runner/runner.h"

#include <utility>

#include "engine/pipeline/pipeline.h"
#include "service/jobs/result_sink.h"
#include "service/runner/request_source.h"

namespace p2o::service {
namespace {

Error OutputTooLarge(int64_t limit) {
  return {ErrorKind::kLimitExceeded, "OUTPUT_TOO_LARGE",
          Format("the result is larger than the {} bytes that the server writes", limit),
          "Convert without a server, or raise the server's --max-output-bytes."};
}

JobEvent ToEvent(const BorrowedRange& range) {
  JobEvent event;
  event.mutable_borrowed()->set_result_offset(range.result_offset);
  event.mutable_borrowed()->set_input_offset(range.input_offset);
  event.mutable_borrowed()->set_size(range.size);
  return event;
}

JobControl ControlFor(const JobLimits& limits, const OnJobEvent& on_event, std::stop_token stop) {
  JobControl control;
  control.stop = std::move(stop);
  control.on_progress = [&on_event](const v1::Progress& progress) {
    JobEvent event;
    *event.mutable_progress() = progress;
    on_event(event);
  };
  control.limits.graph_bytes = limits.graph_bytes();
  control.limits.operators = limits.operators();
  control.limits.nesting = limits.nesting();
  return control;
}

}  // namespace

JobEvent ThreadRunner::Run(const Job& job, const JobFiles& files, const OnJobEvent& on_event,
                           std::stop_token stop) {
  FileMap uploaded;
  for (const Job::File& file : job.files()) {
    uploaded.Add(file.name(), FileBytes({.fd = files.input, .offset = file.offset()}, file.size()));
  }
  const JobControl control = ControlFor(job.limits(), on_event, std::move(stop));
  ResultSink sink(files, [&](const BorrowedRange& range) { on_event(ToEvent(range)); });
  int64_t room = job.limits().output_bytes();
  const OpenArtifact open = [&](const v1::Artifact& artifact) -> ByteSink& {
    if (artifact.size() > room) throw OutputTooLarge(job.limits().output_bytes());
    room -= artifact.size();
    JobEvent event;
    *event.mutable_artifact() = artifact;
    on_event(event);
    return sink;
  };

  JobEvent result;
  if (job.kind() == Job::CONVERT_CHECKPOINT) {
    *result.mutable_checkpoint_report() =
        ConvertCheckpoint({&uploaded, job.checkpoint()}, job.checkpoint_options(), open, control);
    return result;
  }
  const RequestSource source(uploaded, job, files.scratch, control);
  if (job.kind() == Job::INSPECT) {
    *result.mutable_inspection() = Inspect(source.get(), {job.options(), job.list_tensors()}, control);
    return result;
  }
  *result.mutable_report() = Convert(source.get(), job.options(), open, control);
  if (source.archive()) source.archive()->AddTime(*result.mutable_report());
  return result;
}

Error TimeLimit(double seconds) {
  return {ErrorKind::kLimitExceeded, "TIME_LIMIT",
          Format("the job ran for longer than the {} seconds that the server allows", seconds),
          "Convert without a server, or raise the server's --job-timeout."};
}

}  // namespace p2o::service
