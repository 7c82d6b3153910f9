#pragma once

#include <functional>
#include <string>

#include "engine/base/error.h"

namespace p2o::service {

inline std::string ReasonOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(CodeOf(error.reason()));
  }
  return "accepted";
}

}  // namespace p2o::service
