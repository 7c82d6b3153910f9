#include "service/runner/request_source.h"

#include <chrono>
#include <set>
#include <string>
#include <vector>

namespace p2o::service {

RequestSource::RequestSource(const FileSet& upload, const Job& job, int scratch_fd, const JobControl& control)
    : source_{.files = &model_files_, .graph_file = job.graph_file(), .weights_file = job.weights_file()} {
  const CheckpointSource checkpoint{job.checkpoint().empty() ? nullptr : &upload, job.checkpoint()};
  std::set<std::string> of_checkpoint;
  if (checkpoint.files != nullptr) of_checkpoint.insert_range(SelectCheckpoint(checkpoint));
  const std::string folder = checkpoint.path.ends_with('/') ? checkpoint.path : checkpoint.path + "/";
  for (const std::string& name : upload.Names()) {
    if (checkpoint.files == nullptr || (!of_checkpoint.contains(name) && !name.starts_with(folder)))
      model_files_.Add(name, upload.Find(name));
  }
  const std::vector<std::string> names = model_files_.Names();
  if (names.size() == 1 && IsArchive(*upload.Find(names.front())))
    Unpack(names.front(), job, scratch_fd, control);
  source_.checkpoint = checkpoint;
}

void RequestSource::Unpack(const std::string& name, const Job& job, int scratch_fd,
                           const JobControl& control) {
  const SharedBytes file = model_files_.Find(name);
  const JobLimits& limits = job.limits();
  const auto start = std::chrono::steady_clock::now();
  const UnpackControl unpack{.open_scratch = [scratch_fd] { return scratch_fd; },
                             .limits = {.expanded_bytes = limits.expanded_bytes(), .entries = limits.files()},
                             .stop = control.stop,
                             .on_progress =
                                 [&](int64_t done_bytes, int64_t total_bytes) {
                                   v1::Progress progress;
                                   progress.set_stage(v1::STAGE_UNPACK);
                                   progress.set_done_bytes(done_bytes);
                                   progress.set_total_bytes(total_bytes);
                                   if (control.on_progress) control.on_progress(progress);
                                 }};
  unpack.on_progress(0, file->size());
  archive_.emplace(name, file, job.graph_file() == name ? "" : job.graph_file(), unpack);
  source_ = archive_->source(job.weights_file());
  unpack_time_.emplace().set_stage(v1::STAGE_UNPACK);
  unpack_time_->set_seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace p2o::service
