#pragma once

#include <stop_token>

#include "engine/base/error.h"

namespace p2o {

// Every loop whose length depends on the model calls this, so that a cancelled job frees its thread soon.
inline void ThrowIfCancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(Reason::kCancelled, "the job was cancelled", "");
}

}  // namespace p2o
