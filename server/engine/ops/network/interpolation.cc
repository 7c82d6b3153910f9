#include <cmath>

#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
#include "engine/ops/network/resampling.h"

namespace p2o {
namespace {

using enum Resampling::Filter;
using Factors = std::vector<double>;

constexpr int64_t kMostWholeFactor = 64;
constexpr int64_t kMostCheckedLength = 1 << 16;

bool IsSingle(double number) { return static_cast<float>(number) == number; }

// One factor for each spatial axis, in the precision that Paddle computes the lengths in. Null if there are
// none.
Value* ReadFactors(const Op& op, Builder& b, int64_t axes) {
  const Factors listed = op.Floats("scale");
  if (op.IsTensor("scale_tensor")) {
    Value* factors = b.Expand(op.Vector("scale_tensor", DType::kFloat32), {axes});
    return op.Bool("is_before_paddle_3_3", false) ? factors : b.Cast(factors, DType::kFloat64);
  }
  if (listed.empty() || listed.front() <= 0) return nullptr;
  // PIR does not name its writer, but only the earlier releases save every factor in single precision.
  const bool is_single = op.Bool("is_before_paddle_3_3", std::ranges::all_of(listed, IsSingle));
  return b.Expand(b.Reals(listed, is_single ? DType::kFloat32 : DType::kFloat64), {axes});
}

void ReadTarget(const Op& op, Builder& b, Value* x, Resampling& how) {
  const int64_t axes = x->rank() - 2;
  if (axes < 1 || axes > 3) throw MalformedGraph(Format("{} cannot be interpolated", ToString(x->type)));
  const std::vector<int64_t> listed = {op.Int("out_d"), op.Int("out_h"), op.Int("out_w")};
  Value* factors = ReadFactors(op, b, axes);
  if (!op.Bool("scale_sets_size_only", false) && !how.align_corners) how.factors = factors;
  if (op.IsTensor("size_tensor")) {
    op.Ignore({"out_size"});  // The list wins.
    how.size = op.Vector("size_tensor");
    how.factors = nullptr;
  } else if (op.IsTensor("out_size")) {
    how.size = op.Vector("out_size");
  } else if (!factors) {
    how.size = b.Ints(std::vector(listed.end() - axes, listed.end()));
  } else if (const auto numbers = factors->AsReals();
             numbers && std::ranges::all_of(*numbers, [](double n) { return n == std::floor(n); })) {
    how.size = b.Mul(b.ShapeOf(x, 2, kToEnd), b.Cast(factors, DType::kInt64));
    how.factors = nullptr;
  } else {
    how.size = b.Cast(b.Mul(b.Cast(b.ShapeOf(x, 2, kToEnd), factors->dtype()), factors), DType::kInt64);
  }
  how.size = b.Reshape(how.size, {axes});
  if (const auto size = how.size->AsInts(); size && std::ranges::min(*size) <= 0)
    throw MalformedGraph(Format("{} cannot be interpolated to {}", ToString(x->type), ToString(*size)));
}

// The factors, if each of the lengths `to` is known to be a multiple of its input's.
std::optional<Factors> WholeFactors(Symbols& symbols, const Shape& from, const Shape& to) {
  Factors factors;
  for (size_t i = 0; i < from.size(); ++i) {
    int64_t factor = 1;
    while (factor <= kMostWholeFactor && symbols.Mul(from[i], factor) != to[i]) ++factor;
    if (factor > kMostWholeFactor) return std::nullopt;
    factors.push_back(static_cast<double>(factor));
  }
  return factors;
}

// True if Resize finds Paddle's length from a factor. It has them only in single precision.
bool ScalesAlike(Dim from, Dim to, double factor, DType precision) {
  // Only a factor of few digits gives the same product in both precisions.
  if (!from.is_number() && precision == DType::kFloat64 && std::fmod(factor * 256, 1) != 0) return false;
  // With a factor just above 1, the size may stay the same, and Paddle then copies.
  if (!from.is_number()) return IsSingle(factor) && (factor <= 1 || factor >= 1.5);
  const double length = static_cast<double>(from.value()) * static_cast<float>(factor);
  return to == SaturatedInt(length) && to == SaturatedInt(static_cast<float>(length));
}

// True if Resize picks the inputs that Paddle does, whose rounding errors sometimes lead to a neighbour.
bool PicksAlike(Dim from, Dim to, std::optional<double> factor, const Resampling& how) {
  if (factor == 1) return true;
  if (!from.is_number() || !to.is_number() || std::max(from.value(), to.value()) > kMostCheckedLength) {
    if (!factor) return false;
    if (how.align_corners) return std::fmod(*factor, 2) == 0;  // No output lies halfway between two inputs.
    const double error = static_cast<float>(1 / *factor) * *factor - 1;
    return error == 0 || (error > 0 && *factor == std::floor(*factor));
  }
  const int64_t corner = how.align_corners ? 1 : 0;
  const int64_t inputs = from.value() - corner;
  const int64_t outputs = to.value() - corner;
  const auto ratio = [](int64_t a, int64_t b) { return static_cast<float>(a) / static_cast<float>(b); };
  const float step = how.factors ? static_cast<float>(1 / factor.value_or(1)) : ratio(inputs, outputs);
  const float scale = factor ? static_cast<float>(*factor) : ratio(outputs, inputs);
  for (int64_t k = 1; k < to.value(); ++k) {
    const auto output = static_cast<float>(k);
    if (how.align_corners) {
      if (std::lround(step * output) != (2 * k * inputs + outputs) / (2 * outputs)) return false;
      continue;
    }
    const int64_t exact = how.factors ? SaturatedInt(static_cast<double>(k) / scale) : k * inputs / outputs;
    if (SaturatedInt(step * output) != exact || SaturatedInt(output / scale) != exact) return false;
  }
  return true;
}

// A runtime moves an earlier Transpose behind a Resize, and then has no cubic kernel that shrinks.
bool FollowsTranspose(const Value* x) {
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps && x && x->producer(); ++step) {
    const Node& node = *x->producer();
    if (node.Is("Transpose")) return true;
    if (node.Is("Conv") || node.Is("Reshape")) break;
    x = node.input(0);
  }
  return false;
}

Attributes ResizeAttributes(const Resampling& how, bool may_shrink_to_one) {
  const char* half_pixel =
      may_shrink_to_one && how.lone_output_has_no_step ? "pytorch_half_pixel" : "half_pixel";
  const char* unaligned = how.half_pixel ? half_pixel : "asymmetric";
  Attributes attributes = {
      {"mode", std::array{"nearest", "linear", "cubic"}.at(std::to_underlying(how.filter))},
      {"coordinate_transformation_mode", how.align_corners ? "align_corners" : unaligned}};
  if (how.filter == kNearest)
    attributes.emplace_back("nearest_mode", how.align_corners ? "round_prefer_ceil" : "floor");
  return attributes;
}

// One Resize node, or null if that might differ from Paddle.
Value* TryResize(Builder& b, Value* x, const Resampling& how) {
  const Shape from(x->shape().begin() + 2, x->shape().end());
  const Shape to = how.size->elements.value_or(Shape(from.size()));
  if (from == to) return x;
  // Resize would pass these types through float32.
  const bool is_wide = x->dtype() == DType::kFloat64 || x->dtype() == DType::kInt64;
  if (how.antialias || (is_wide && how.filter == kNearest)) return nullptr;
  const auto factors = how.factors ? how.factors->AsReals() : WholeFactors(b.model().symbols(), from, to);
  if (how.factors && !factors) return nullptr;
  bool may_shrink = false;
  bool may_shrink_to_one = false;
  for (size_t i = 0; i < from.size(); ++i) {
    const std::optional<double> factor = factors ? std::optional(factors->at(i)) : std::nullopt;
    if (how.factors && !ScalesAlike(from[i], to[i], factors->at(i), how.factors->dtype())) return nullptr;
    if (how.filter == kNearest && !PicksAlike(from[i], to[i], factor, how)) return nullptr;
    const bool is_fixed = from[i].is_number() && to[i].is_number();
    may_shrink |= is_fixed ? to[i].value() < from[i].value() : factor.value_or(0) < 1;
    may_shrink_to_one |= factor.value_or(0) < 1 && (!to[i].is_number() || to[i] == 1);
  }
  // Paddle samples a lone output half a pixel before the start, where a cubic overshoots.
  if (how.filter == kCubic && how.half_pixel && may_shrink_to_one) return nullptr;
  if (how.filter == kCubic && may_shrink && FollowsTranspose(x)) return nullptr;
  Value* scales =
      factors ? b.Concat({b.Reals({1, 1}, DType::kFloat32), b.Reals(*factors, DType::kFloat32)}) : nullptr;
  Value* sizes = factors ? nullptr : b.Concat({b.ShapeOf(x, 0, 2), how.size});
  return b.Emit("Resize", {x, nullptr, scales, sizes}, ResizeAttributes(how, may_shrink_to_one));
}

template <bool kAntialias>
Values Interpolate(const Op& op, Builder& b) {
  const std::string_view method =
      op.Choice("interp_method", {"bilinear", "nearest", "linear", "trilinear", "bicubic"});
  const bool is_before_paddle_3_3 = op.Bool("is_before_paddle_3_3", false);
  const bool is_centred = op.Int("align_mode") == 0 || method == "bicubic";
  Resampling how{.filter = kLinear, .align_corners = op.Bool("align_corners"), .antialias = kAntialias};
  if (method == "nearest") how.filter = kNearest;
  if (method == "bicubic") how.filter = kCubic;
  how.half_pixel = kAntialias || (is_centred && !how.align_corners && how.filter != kNearest);
  how.lone_output_has_no_step = !kAntialias && (is_before_paddle_3_3 || method.starts_with("bi"));
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    if (how.filter != kNearest && !IsFloat(x->dtype()))
      throw Unsupported(Format("{} can be interpolated only by the nearest element", Name(x->dtype())));
    ReadTarget(op, b, x, how);
    // Resize takes a size or factors, never both.
    Value* resized = how.factors && op.IsTensor("out_size") ? nullptr : TryResize(b, x, how);
    return resized ? resized : ResampleByGather(b, x, how);
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"bicubic_interp", Interpolate<false>},
    {"bilinear_interp", Interpolate<false>},
    {"interp_antialias", Interpolate<true>},
    {"linear_interp", Interpolate<false>},
    {"nearest_interp", Interpolate<false>},
    {"trilinear_interp", Interpolate<false>},
});

}  // namespace

Lowerings InterpolationLowerings() { return kLowerings; }

}  // namespace p2o
