#include <array>

#include "engine/base/quoting.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/network.h"
#include "engine/onnx/names.h"

namespace p2o {
namespace {

// Those who ask for such an old opset have an old consumer, such as ONNX Runtime Web on WebGL.
constexpr auto kQuirks = std::to_array<Quirk>({
    {.op = "HardSigmoid", .opsets = Before(13), .cure = HardSigmoidFormula, .shown_by = "accelerators.webgl"},
});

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
  profile.Add(kQuirks);
  profile.side_files = RangesAsJson;
  return profile;
}

}  // namespace p2o
