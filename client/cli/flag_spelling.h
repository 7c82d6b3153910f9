#pragma once

// The options that problems name, as flags to paste into a shell.

#include <cstdint>
#include <string>

#include "engine/base/mention.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

// Whose command line the user typed.
enum class Dialect : uint8_t { kOwn, kPaddle2Onnx };

// As Mention, for what only the clients have. `keyword` is the Python package's, such as "calibration_file".
inline std::string ClientMention(const char* keyword) { return Joinable({.option = keyword}); }

void SpellAsFlags(v1::Problem& problem, Dialect dialect);

}  // namespace p2o::cli
