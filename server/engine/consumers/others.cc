#include "engine/base/quoting.h"
#include "engine/consumers/profiles.h"
#include "engine/onnx/names.h"

namespace p2o {
namespace {

SideFiles RangesAsJson(Model& /*model*/, Names& names, Ranged values) {
  std::string text;
  for (const Value* value : values)
    text += Format("{}\n  {}: {}", text.empty() ? '{' : ',', JsonString(names.Of(value)), *value->range);
  return {.ranges = text.empty() ? text : text + "\n}\n"};
}

}  // namespace

// The tools that quantize a float graph run it in ONNX Runtime first, so they need all that it needs.
Profile OthersProfile(const ConsumerOptions& /*options*/) {
  Profile profile = OnnxRuntimeProfile();
  profile.quantization = {.form = QuantizationForm::kRangesOnly};
  profile.side_files = RangesAsJson;
  return profile;
}

}  // namespace p2o
