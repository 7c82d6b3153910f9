#include "engine/options/half_choices.h"

#include "engine/base/error.h"
#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"

namespace p2o {

void ValidateHalfChoices(const v1::ConvertOptions& options) {
  if (options.keep_fp32().empty() || HalfChoices(options)) return;
  throw InvalidOption(
      Format("{} has no effect without {}", Mention(Option::kKeepFp32), Mention(Option::kFp16)),
      Format("Add {}, or leave out {}.", Mention(Option::kFp16), Mention(Option::kKeepFp32)));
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
