#include "worker/job/run_job.h"

#include <ranges>
#include <utility>

#include "engine/pipeline/pipeline.h"
#include "worker/job/listing.h"
#include "worker/job/request_source.h"
#include "worker/job/result_sink.h"

namespace p2o::worker {
namespace {

Error OutputTooLarge(int64_t limit) {
  return {Reason::kOutputTooLarge,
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

JobEvent::Failure ToFailure(const Error& error) {
  constexpr int kMostProblems = 100;  // More than a status has room for.
  JobEvent::Failure failure;
  failure.set_problem_count(std::ssize(error.problems()));
  for (const Problem& problem : error.problems() | std::views::take(kMostProblems))
    *failure.add_problems() = ToMessage(problem);
  return failure;
}

JobEvent::Success Conclude(const Job& job, google::protobuf::Message& report, ByteSink& sink) {
  JobEvent::Success success;
  if (!job.full_listing()) {
    for (const auto& [field, count] : Abridge(report, kMostReportBytes))
      (*success.mutable_omitted())[field] = count;
  }
  const std::string bytes = report.SerializeAsString();
  sink.Write(std::as_bytes(std::span(bytes)));
  success.set_report_bytes(std::ssize(bytes));
  return success;
}

template <typename Report>
JobEvent::Success ConcludeTimed(const Job& job, Report report, ByteSink& sink) {
  auto stages = std::exchange(*report.mutable_stage_times(), {});
  v1::StageTime& queued = *report.add_stage_times();
  queued.set_stage(v1::STAGE_QUEUE);
  queued.set_seconds(job.queue_seconds());
  report.mutable_stage_times()->MergeFrom(stages);
  JobEvent::Success success = Conclude(job, report, sink);
  *success.mutable_stage_times() = std::move(stages);
  return success;
}

JobEvent::Success Run(const Job& job, const JobLimits& limits, const JobFiles& files,
                      const OnJobEvent& on_event, std::stop_token stop) {
  FileMap uploaded;
  for (const Job::File& file : job.files()) {
    uploaded.Add(file.name(), FileBytes({.fd = files.input, .offset = file.offset()}, file.size()));
  }
  const JobControl control = ControlFor(limits, on_event, std::move(stop));
  ResultSink sink(files, [&](const BorrowedRange& range) { on_event(ToEvent(range)); });
  int64_t room = limits.output_bytes();
  const OpenArtifact open = [&](const v1::Artifact& artifact) -> ByteSink& {
    if (artifact.size() > room) throw OutputTooLarge(limits.output_bytes());
    room -= artifact.size();
    JobEvent event;
    *event.mutable_artifact() = artifact;
    on_event(event);
    return sink;
  };

  if (job.kind() == Job::CONVERT_CHECKPOINT) {
    const CheckpointSource source{&uploaded, job.checkpoint()};
    return ConcludeTimed(job, ConvertCheckpoint(source, job.checkpoint_options(), open, control), sink);
  }
  const RequestSource source(uploaded, job, limits, files.scratch, control);
  if (job.kind() == Job::INSPECT) {
    v1::Inspection inspection = Inspect(source.get(), {job.options(), job.list_tensors()}, control);
    return Conclude(job, inspection, sink);
  }
  v1::Report report = Convert(source.get(), job.options(), open, control);
  if (source.archive()) source.archive()->AddTime(report);
  return ConcludeTimed(job, std::move(report), sink);
}

}  // namespace

JobEvent RunJob(const Job& job, const JobLimits& limits, const JobFiles& files, const OnJobEvent& on_event,
                std::stop_token stop) {
  JobEvent last;
  try {
    *last.mutable_success() = Run(job, limits, files, on_event, std::move(stop));
  } catch (const Error& error) {
    *last.mutable_failure() = ToFailure(error);
  }
  return last;
}

}  // namespace p2o::worker
