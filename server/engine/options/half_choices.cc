#include "engine/options/half_choices.h"

#include "engine/base/error.h"
#include "engine/base/invalid_option.h"

namespace p2o {

void ValidateHalfChoices(const v1::ConvertOptions& options) {
  if (options.keep_fp32().empty() || HalfChoices(options)) return;
  throw InvalidOption("--keep-fp32 has no effect without --fp16", "Add --fp16, or leave out --keep-fp32.");
}

std::optional<HalfOptions> HalfChoices(const v1::ConvertOptions& options) {
  if (!options.fp16() && !options.fp16_io()) return std::nullopt;
  return HalfOptions{options.fp16_io(), {options.keep_fp32().begin(), options.keep_fp32().end()}};
}

void DescribeHalf(const HalfSummary& summary, v1::Report& report) {
  report.mutable_options()->set_fp16(true);
  report.mutable_fp16()->set_flushed_elements(summary.flushed_weights);
  report.mutable_fp16()->set_float32_nodes(summary.float32_nodes);
}

}  // namespace p2o
