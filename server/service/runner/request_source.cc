#include "service/runner/request_source.h"

#include <chrono>
#include <string>
#include <vector>

namespace p2o::service {

RequestSource::RequestSource(const ModelSource& upload, int scratch_fd, const JobLimits& limits,
                             const JobControl& control)
    : source_(upload) {
  const std::vector<std::string> names = upload.files->Names();
  if (names.size() != 1) return;
  const std::string& name = names.front();
  const SharedBytes file = upload.files->Find(name);
  if (!IsArchive(*file)) return;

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
  archive_.emplace(name, file, upload.graph_file == name ? "" : upload.graph_file, unpack);
  source_ = archive_->source(upload.weights_file);
  unpack_time_.emplace().set_stage(v1::STAGE_UNPACK);
  unpack_time_->set_seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace p2o::service
