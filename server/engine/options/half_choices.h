#pragma once

// The API's FP16 options and report, in the engine's terms.

#include <optional>

#include "engine/precision/half/half_options.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

void ValidateHalfChoices(const v1::ConvertOptions& options);

// Unset without FP16.
std::optional<HalfOptions> HalfChoices(const v1::ConvertOptions& options);

void DescribeHalf(const HalfSummary& summary, v1::Report& report);

}  // namespace p2o
