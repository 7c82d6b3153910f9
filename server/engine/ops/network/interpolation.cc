#include <cmath>

#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"

namespace p2o {
namespace {

// One factor for each spatial axis, or null if the operator gives none.
Value* Factors(const Op& op, Builder& b, int64_t axes) {
  const std::vector<double> listed = op.Floats("scale");
  if (op.IsTensor("scale_tensor")) return b.Expand(op.Vector("scale_tensor", DType::kFloat32), {axes});
  if (listed.empty() || listed.front() <= 0) return nullptr;
  return b.Expand(b.Reals(listed, DType::kFloat32), {axes});
}

bool AreWhole(const Value* factors) {
  const auto numbers = factors->AsReals();
  return numbers && std::ranges::all_of(*numbers, [](double factor) { return factor == std::floor(factor); });
}

// ONNX's operands `scales` and `sizes`, of which one is null.
std::pair<Value*, Value*> Target(const Op& op, Builder& b, Value* x) {
  const int64_t axes = x->rank() - 2;
  const std::vector<int64_t> listed = {op.Int("out_d"), op.Int("out_h"), op.Int("out_w")};
  if (axes < 1 || axes > 3) throw MalformedGraph(Format("{} cannot be interpolated", ToString(x->type)));
  const bool sets_size_only = op.Bool("scale_sets_size_only", false);
  Value* factors = Factors(op, b, axes);
  Value* size = nullptr;
  if (op.IsTensor("size_tensor")) {
    op.Ignore({"out_size"});  // The list wins.
    size = op.Vector("size_tensor");
  } else if (op.IsTensor("out_size")) {
    if (factors && !sets_size_only) throw Unsupported("a size together with a scale is not supported");
    size = op.Vector("out_size");
  } else if (!factors) {
    size = b.Ints(std::vector(listed.end() - axes, listed.end()));
  } else if (!AreWhole(factors) && (sets_size_only || op.Bool("align_corners"))) {
    size = b.Cast(b.Mul(b.Cast(b.ShapeOf(x, 2, kToEnd), DType::kFloat32), factors), DType::kInt64);
  } else {
    return {b.Concat({b.Reals({1, 1}, DType::kFloat32), factors}), nullptr};
  }
  return {nullptr, b.Concat({b.ShapeOf(x, 0, 2), size})};
}

Values Resize(const Op& op, Builder& b, const Attributes& attributes) {
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    const auto [scales, sizes] = Target(op, b, x);
    return b.Emit("Resize", {x, nullptr, scales, sizes}, attributes);
  });
}

Values Nearest(const Op& op, Builder& b) {
  op.Choice("interp_method", {"nearest"});
  op.Ignore({"align_mode"});  // Only the linear kernels look at it.
  const bool align_corners = op.Bool("align_corners");
  return Resize(op, b,
                {{"mode", "nearest"},
                 {"coordinate_transformation_mode", align_corners ? "align_corners" : "asymmetric"},
                 {"nearest_mode", align_corners ? "round_prefer_ceil" : "floor"}});
}

// An axis that shrinks to one element takes the first, as in PyTorch's old rule.
Values Bilinear(const Op& op, Builder& b) {
  op.Choice("interp_method", {"bilinear"});
  const char* unaligned = op.Int("align_mode") == 0 ? "pytorch_half_pixel" : "asymmetric";
  return Resize(op, b,
                {{"mode", "linear"},
                 {"coordinate_transformation_mode", op.Bool("align_corners") ? "align_corners" : unaligned}});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"bilinear_interp", Bilinear},
    {"nearest_interp", Nearest},
});

}  // namespace

Lowerings InterpolationLowerings() { return kLowerings; }

}  // namespace p2o
