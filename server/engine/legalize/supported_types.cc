#include "engine/legalize/supported_types.h"

#include <algorithm>

#include "engine/decompose/float64_functions.h"
#include "engine/decompose/float64_layers.h"
#include "engine/graph/opsets.h"
#include "engine/graph/schema.h"

namespace p2o {
namespace {

using enum DType;

// The type itself, then those that hold each of its values.
std::vector<DType> Candidates(DType dtype) {
  if (dtype == kFloat32 || dtype == kFloat64 || dtype == kInt64) return {dtype};
  if (dtype == kInt32) return {dtype, kInt64, kFloat64};
  if (IsFloat(dtype)) return {dtype, kFloat32};
  return {dtype, kInt32, kInt64, kFloat32};
}

DType Choose(const Node& node, size_t slot, const std::vector<DType>& allowed, Builder& b,
             const Profile& profile, int opset) {
  const DType dtype = node.input(slot)->dtype();
  for (const DType candidate : Candidates(dtype)) {
    // Arithmetic in reals is not that of integers.
    if (IsFloat(candidate) && !IsFloat(dtype) && (node.op == "Div" || node.op == "Pow")) continue;
    if (std::ranges::contains(allowed, candidate) && profile.has_kernel(node, slot, candidate, opset))
      return candidate;
  }
  if (dtype == kFloat64 && !profile.has_kernel(node, slot, dtype, kDialectOpset)) {
    b.model().Warn(node.origin, Reason::kPrecisionReduced,
                   Format("{} is computed in float32, for want of a float64 kernel", node.op),
                   "Expect float32's rounding errors in its results.");
    return kFloat32;
  }
  throw Unsupported(Format("ONNX's {} does not take {} there", node.op, Name(dtype)));
}

}  // namespace

Values InSupportedTypes(const Node& node, Builder& b, const Profile& profile, int opset) {
  const auto is_plain = [](const Value* input) { return !input || input->dtype() == kFloat32; };
  if (!node.domain.empty() || std::ranges::all_of(node.inputs(), is_plain)) return {};
  // Through float32, a large angle or a small difference would be lost, and not merely rounded.
  if (node.input(0) && node.input(0)->dtype() == kFloat64 && !profile.has_kernel(node, 0, kFloat64, opset)) {
    for (const auto formula : {Float64Function, Float64Layer}) {
      if (Values results = formula(node, b); !results.empty()) return results;
    }
  }
  const std::vector<TypeGroup> target_groups = TypeGroups(node, opset);
  Values inputs = node.inputs();
  // The dialect says which operands go together, because the opset may hold some of them as attributes.
  for (const TypeGroup& group : TypeGroups(node, kDialectOpset)) {
    if (group.inputs.empty()) continue;
    const size_t first = group.inputs.front();
    const auto target = std::ranges::find_if(
        target_groups, [&](const TypeGroup& other) { return std::ranges::contains(other.inputs, first); });
    if (target == target_groups.end()) continue;
    const DType dtype = Choose(node, first, target->allowed, b, profile, opset);
    if (node.op == "Cast" && dtype != node.input(0)->dtype())
      throw Unsupported(Format("ONNX has no {} there", Name(node.input(0)->dtype())));
    for (const size_t slot : group.inputs) inputs[slot] = b.Cast(inputs[slot], dtype);
  }
  if (inputs == node.inputs()) return {};
  Values results = b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = b.Cast(results[i], node.output(i)->dtype());
  return results;
}

}  // namespace p2o
