#include "engine/report/stages.h"

#include <chrono>

#include "engine/base/cancellation.h"

namespace p2o {

void Stages::Run(v1::Stage stage, const std::function<void()>& work) const {
  Announce(stage, 0, 0);
  const auto start = std::chrono::steady_clock::now();
  work();
  v1::StageTime& time = *times_.Add();
  time.set_stage(stage);
  time.set_seconds(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void Stages::Announce(v1::Stage stage, int64_t done_bytes, int64_t total_bytes) const {
  ThrowIfCancelled(control_.stop);
  if (!control_.on_progress) return;
  v1::Progress progress;
  progress.set_stage(stage);
  progress.set_done_bytes(done_bytes);
  progress.set_total_bytes(total_bytes);
  control_.on_progress(progress);
}

}  // namespace p2o
