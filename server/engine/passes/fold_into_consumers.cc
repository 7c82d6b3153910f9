#include <cmath>

#include "engine/graph/lazy_floats.h"
#include "engine/graph/windows.h"
#include "engine/passes/channel_affine.h"
#include "engine/passes/rewriting.h"

// Folds what comes before a convolution into it: zero padding, a scale and, where it does not pad, a bias.

namespace p2o {
namespace {

// The convolution then sums terms that are larger by this much, and its rounding errors grow with them.
constexpr double kLargestShift = 16;
constexpr int64_t kMostScannedElements = 1 << 22;

bool PadsExplicitly(const Node& conv) { return conv.String("auto_pad", "NOTSET") == "NOTSET"; }

bool Pads(const Node& conv) {
  return !PadsExplicitly(conv) || MayOverhang(conv) ||
         std::ranges::any_of(conv.Ints("pads"), std::identity());
}

Value* Again(const Node& conv, const Values& inputs, Attributes attributes, Builder& b) {
  Value* result = b.Emit("Conv", inputs, std::move(attributes));
  result->type = conv.output()->type;
  return result;
}

Values WithPadding(const Node& conv, const Node& pad, Builder& b) {
  const std::optional<std::vector<int64_t>> amounts = pad.input(1)->AsInts();
  const bool pads_with_zeros =
      pad.String("mode", "constant") == "constant" && (!pad.input(2) || IsFilledWith(pad.input(2), 0));
  if (!amounts || pad.input(3) || !pads_with_zeros || !PadsExplicitly(conv)) return {};
  const size_t rank = amounts->size() / 2;
  std::vector<int64_t> pads = conv.Ints("pads");
  if (rank < 3 || pads.size() != 2 * (rank - 2)) return {};
  auto sum = pads.begin();
  for (size_t i = 0; i < amounts->size(); ++i) {
    const int64_t amount = (*amounts)[i];
    const bool is_spatial = i % rank >= 2;
    if (amount < 0 || amount > (is_spatial ? INT32_MAX : 0)) return {};
    if (is_spatial) *sum++ += amount;
  }
  Attributes attributes = conv.attributes;
  std::ranges::find(attributes, "pads", &Attribute::name)->value = pads;
  return Again(conv, {pad.input(0), conv.input(1), conv.input(2)}, attributes, b);
}

// The filter with each input channel scaled. With groups, that is simple only if a group has one channel.
std::optional<Tensor> ScaledFilter(const Node& conv, const std::vector<double>& scale) {
  const Tensor& filter = *conv.input(1)->constant;
  if (std::ranges::count(scale, scale.front()) == std::ssize(scale))
    return LazyScaled(filter, 0, {scale.data(), 1});
  if (filter.shape()[1] == std::ssize(scale)) return LazyScaled(filter, 1, scale);
  if (filter.shape()[1] != 1 || filter.shape()[0] != std::ssize(scale)) return std::nullopt;
  return LazyScaled(filter, 0, scale);
}

bool ShiftsLittle(const std::vector<double>& shift) {
  return std::ranges::all_of(shift, [](double number) { return std::abs(number) <= kLargestShift; });
}

// The whole of the node before the convolution.
Values WithAffine(const Node& conv, const ChannelAffine& affine, Builder& b) {
  const Tensor& filter = *conv.input(1)->constant;
  const std::optional<Tensor> scaled = ScaledFilter(conv, affine.scale);
  if (!scaled) return {};
  Value* bias = conv.input(2);
  if (affine.shifts()) {
    const int64_t outputs = filter.shape()[0];
    if (Pads(conv) || !ShiftsLittle(affine.shift) || filter.size() > kMostScannedElements) return {};
    std::optional<std::vector<double>> sums = ChannelValues(bias, outputs, 0);
    if (!sums || !b.model().ReserveMemory(outputs * ByteSize(DType::kFloat32))) return {};
    const std::vector<double> response =
        ResponseToConstants(filter, conv.Int("group", 1), affine.shift, b.model().stop());
    std::ranges::transform(*sums, response, sums->begin(), std::plus());
    bias = HeldVector(b, *sums, bias);
  }
  return Again(conv, {affine.x, b.model().Constant(*scaled, conv.input(1)->name), bias}, conv.attributes, b);
}

// Padding comes between a bias and the filter, so the bias must stay. But a * x + b is a * (x + b / a), and
// the scale before it can go.
Values WithScaleBeforeBias(const Node& conv, const Node& sum, const ChannelAffine& bias, Builder& b) {
  const Node* product = SoleProducerOf(bias.x, "Mul");
  const std::optional<ChannelAffine> scale =
      product && sum.op == "Add" ? AsChannelAffine(*product, 1) : std::nullopt;
  const std::optional<Tensor> scaled = scale ? ScaledFilter(conv, scale->scale) : std::nullopt;
  if (!scaled) return {};
  std::vector<double> shift = bias.shift;
  std::ranges::transform(shift, scale->scale, shift.begin(), std::divides());
  // It must fit float16 too.
  if (!std::ranges::all_of(shift, [](double number) { return std::abs(number) < 1e3; })) return {};
  if (std::ranges::count(shift, shift.front()) == std::ssize(shift)) shift.resize(1);
  if (!b.model().ReserveMemory(std::ssize(shift) * ByteSize(DType::kFloat32))) return {};
  Value* vector = HeldVector(b, shift, SplitOperands(sum)->constant);
  Value* x =
      b.Add(scale->x, shift.size() == 1 ? vector : b.Unsqueeze(vector, Indices(1, bias.x->rank() - 1)));
  return Again(conv, {x, b.model().Constant(*scaled, conv.input(1)->name), conv.input(2)}, conv.attributes,
               b);
}

}  // namespace

bool FoldIntoConsumers(Model& model) {
  return Rewrite(model, [](Node& conv, Builder& b) -> Values {
    const Node* before = conv.Is("Conv") ? conv.input(0)->producer() : nullptr;
    if (!before) return {};
    if (before->Is("Pad")) return WithPadding(conv, *before, b);
    if (!SoleProducerOf(conv.input(0), before->op) || !IsOwnWeight(conv.input(1))) return {};
    const std::optional<ChannelAffine> affine = AsChannelAffine(*before, 1);
    if (!affine) return {};
    const Values whole = WithAffine(conv, *affine, b);
    return whole.empty() ? WithScaleBeforeBias(conv, *before, *affine, b) : whole;
  });
}

}  // namespace p2o
