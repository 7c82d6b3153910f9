#include "worker/job/request_source.h"

#include <set>
#include <string>
#include <vector>

#include "engine/sources/selection.h"

namespace p2o::worker {

RequestSource::RequestSource(const FileSet& upload, const Job& job, const JobLimits& limits, int scratch_fd,
                             const JobControl& control)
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
  if (names.size() == 1 && IsArchive(*upload.Find(names.front()))) {
    const std::string& name = names.front();
    const UnpackControl unpack{
        .open_scratch = [scratch_fd] { return scratch_fd; },
        .limits = {.expanded_bytes = limits.expanded_bytes(), .entries = limits.files()}};
    archive_.emplace(name, upload.Find(name), job.graph_file() == name ? "" : job.graph_file(), unpack,
                     control);
    source_ = archive_->source(job.weights_file());
  }
  source_.checkpoint = checkpoint;
}

}  // namespace p2o::worker
