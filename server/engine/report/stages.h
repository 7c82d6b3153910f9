#pragma once

#include <cstdint>
#include <functional>

#include "engine/report/job.h"

namespace p2o {

// Announces and times the stages of one job. Both arguments must outlive it.
class Stages {
 public:
  Stages(const JobControl& control, google::protobuf::RepeatedPtrField<v1::StageTime>& times)
      : control_(control), times_(times) {}

  void Run(v1::Stage stage, const std::function<void()>& work) const;
  // Throws if the job has been cancelled.
  void Announce(v1::Stage stage, int64_t done_bytes, int64_t total_bytes) const;

 private:
  const JobControl& control_;
  google::protobuf::RepeatedPtrField<v1::StageTime>& times_;
};

}  // namespace p2o
