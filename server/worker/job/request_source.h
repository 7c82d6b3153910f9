#pragma once

#include <optional>

#include "engine/sources/archived_model.h"
#include "worker/job/job.pb.h"

namespace p2o::worker {

// The model that a request stands for: its files apart from any checkpoint's, or the entries of the only such
// file if that is an archive. The header's names then choose among those entries. The upload must outlive it.
class RequestSource {
 public:
  RequestSource(const FileSet& upload, const Job& job, const JobLimits& limits, int scratch_fd,
                const JobControl& control);

  const ModelSource& get() const { return source_; }
  const std::optional<ArchivedModel>& archive() const { return archive_; }

 private:
  FileMap model_files_;
  std::optional<ArchivedModel> archive_;
  ModelSource source_;
};

}  // namespace p2o::worker
