#include <absl/strings/str_join.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "engine/base/error.h"
#include "engine/base/quoting.h"
#include "verify/verify.h"

namespace p2o::verify {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

std::string Row(std::string_view label, std::string_view value) {
  return Format("  {:<10} {}\n", label, value);
}

std::string Measures(const Comparison& comparison) {
  if (std::isinf(comparison.error())) return comparison.detail();
  return Format("error {:.2g}, largest difference {:.3g}{}{}", comparison.error(),
                comparison.largest_difference(), comparison.detail().empty() ? "" : "; ",
                comparison.detail());
}

std::string FirstFew(const Strings& names) {
  constexpr int kMostListed = 5;
  std::string text;
  for (int i = 0; i < std::min(names.size(), kMostListed); ++i) text += (i > 0 ? ", " : "") + names[i];
  return names.size() > kMostListed ? Format("{} and {} more", text, names.size() - kMostListed) : text;
}

std::string OverflowText(const Overflow& overflow) {
  std::string text =
      Format("\nThe first overflow is at node {}: {} reaches {:.6g}, and float16 ends at 65504.\n",
             overflow.node(), overflow.tensor(), overflow.magnitude());
  if (overflow.in_interface()) text += "An output is too large for float16, so leave out --fp16-io.\n";
  if (overflow.keep_fp32().empty()) return text;
  const std::string names = absl::StrJoin(
      overflow.keep_fp32(), ",", [](std::string* list, const std::string& name) { *list += FlagItem(name); });
  return text + Format("To cure it, convert with:\n  --fp16 {}\n", ShellFlag("--keep-fp32", names));
}

}  // namespace

std::string ToText(const Verification& verification) {
  const bool has_runs =
      std::ranges::any_of(verification.outputs(), [](const Comparison& each) { return each.run() != 0; });
  const auto run_of = [&](const Comparison& comparison) {
    return has_runs ? Format(" in run {}", comparison.run()) : "";
  };
  const auto place_of = [&](const Comparison& comparison) {
    return Format("{}{}, from node {}: {}", comparison.name(), run_of(comparison), comparison.node(),
                  Measures(comparison));
  };

  std::string text =
      verification.match() ? "The model matches the recording\n" : "The model differs from the recording\n";
  for (const Comparison& output : verification.outputs())
    text += Row(output.match() ? "matches" : "DIFFERS",
                Format("{}{}: {}", output.name(), run_of(output), Measures(output)));
  if (!verification.unrecorded_outputs().empty())
    text += Row("unrecorded", FirstFew(verification.unrecorded_outputs()));
  if (verification.intermediate_count() > 0)
    text += Row("inside", Format("{} recorded intermediate tensors", verification.intermediate_count()));
  if (!verification.unused_arrays().empty())
    text += Row("unused", "the model has no tensor for " + FirstFew(verification.unused_arrays()));
  text += Row("tolerance", Format("{:g}", verification.tolerance()));
  text += Row("runtime", "ONNX Runtime " + verification.runtime_version());
  if (verification.rounding() == ROUNDING_AS_DECLARED) text += Row("rounding", "after each float16 node");
  if (verification.rounding() == ROUNDING_AS_FP16_WOULD)
    text += Row("rounding", "the model is float32, so after each node that --fp16 would narrow");

  if (verification.has_first_difference())
    text += Format("\nThe first tensor that differs is {}\n", place_of(verification.first_difference()));
  if (verification.has_overflow()) text += OverflowText(verification.overflow());
  if (verification.has_first_drift()) {
    text += Format("\nNothing overflows. The first tensor that rounding moves too far is {}\n",
                   place_of(verification.first_drift()));
  }
  return text;
}

}  // namespace p2o::verify
