#pragma once

#include <stop_token>
#include <string_view>

#include "engine/base/limits.h"
#include "engine/paddle/program.h"
#include "engine/paddle/untranslated.h"

namespace p2o::paddle {

// Reads `__model__` or `.pdmodel`. Variables are still overwritten, as in the file. Throws WireError for
// bytes that are no protobuf message.
Program ReadProtobufProgram(std::string_view bytes, const Limits& limits, const Untranslated& untranslated,
                            const std::stop_token& stop);

}  // namespace p2o::paddle
