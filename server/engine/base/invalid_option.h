#pragma once

#include <string>
#include <utility>

#include "engine/base/error.h"

namespace p2o {

inline Error InvalidOption(std::string message, std::string remedy) {
  return {Reason::kInvalidOption, std::move(message), std::move(remedy)};
}

}  // namespace p2o
