#pragma once

#include <exception>
#include <stop_token>
#include <string>

#include "engine/base/limits.h"
#include "engine/paddle/program.h"
#include "engine/paddle/untranslated.h"

namespace p2o::paddle {

// Thrown for text that is not JSON at all. The caller knows which file to blame.
struct JsonError : std::exception {};

// Reads Paddle 3's `.json`. Operators that work in place still overwrite their operands, as in the file.
Program ReadPirProgram(std::string text, const Limits& limits, const Untranslated& untranslated,
                       const std::stop_token& stop);

}  // namespace p2o::paddle
