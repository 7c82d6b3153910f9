#include "engine/graph/lazy_floats.h"
#include "engine/passes/channel_affine.h"
#include "engine/passes/rewriting.h"

// RepVGG-style blocks train a sum of convolutions of one input, which is one convolution. Models are often
// exported without the step that merges them.

namespace p2o {
namespace {

// A term of the sum.
struct Branch {
  Value* x;
  Tensor filter;
  std::vector<double> bias;
  std::vector<int64_t> pads;
  const Node* conv = nullptr;  // Null for a batch norm.
};

std::optional<Branch> AsConvolution(const Value* term) {
  const Node* conv = SoleProducerOf(term, "Conv");
  if (!conv || !IsOwnWeight(conv->input(1)) || conv->Ints("pads").empty()) return std::nullopt;
  const std::vector<int64_t> dilations = conv->Ints("dilations");
  if (std::ranges::any_of(dilations, [](int64_t dilation) { return dilation != 1; })) return std::nullopt;
  const Tensor& filter = *conv->input(1)->constant;
  if (filter.shape()[0] > (1 << 16)) return std::nullopt;
  std::optional<std::vector<double>> bias = ChannelValues(conv->input(2), filter.shape()[0], 0);
  if (!bias) return std::nullopt;
  return Branch{conv->input(0), filter, *std::move(bias), conv->Ints("pads"), conv};
}

// A batch norm as a pointwise convolution with the groups of `other`.
std::optional<Branch> AsShortcut(const Value* term, const Branch& other) {
  const Node* norm = SoleProducerOf(term, "BatchNormalization");
  const std::vector<int64_t> strides = other.conv->Ints("strides");
  if (!norm || norm->input(0) != other.x ||
      std::ranges::any_of(strides, [](int64_t step) { return step != 1; }))
    return std::nullopt;
  const std::optional<ChannelAffine> affine = AsChannelAffine(*norm, 1);
  if (!affine) return std::nullopt;
  return Branch{affine->x, LazyDiagonalFilter(affine->scale, other.conv->Int("group", 1), term->rank()),
                affine->shift, std::vector<int64_t>(other.pads.size())};
}

// Where the small kernel lies in the large one, if each output sees it at that place.
std::optional<std::vector<int64_t>> Offsets(const Branch& large, const Branch& small) {
  const std::vector<int64_t>& outer = large.filter.shape();
  const std::vector<int64_t>& inner = small.filter.shape();
  if (large.x != small.x || outer[0] != inner[0] || outer[1] != inner[1]) return std::nullopt;
  if (small.conv && small.conv->Ints("strides") != large.conv->Ints("strides")) return std::nullopt;
  const size_t axes = outer.size() - 2;
  std::vector<int64_t> offsets;
  for (size_t i = 0; i < axes; ++i) {
    const int64_t before = large.pads[i] - small.pads[i];
    const int64_t after = large.pads[axes + i] - small.pads[axes + i];
    if (before < 0 || after < 0 || before + inner[2 + i] + after != outer[2 + i]) return std::nullopt;
    offsets.push_back(before);
  }
  return offsets;
}

Value* Sum(const Value* first, const Value* second, Builder& b) {
  const Node* other = second->producer();
  const Node* conv = ProducerOf(first, "Conv");
  if (!conv || !other || other->input(0) != conv->input(0)) return nullptr;
  std::optional<Branch> large = AsConvolution(first);
  if (!large) return nullptr;
  const std::optional<Branch> small = other->Is("Conv") ? AsConvolution(second) : AsShortcut(second, *large);
  const auto offsets = small ? Offsets(*large, *small) : std::nullopt;
  const auto filter = offsets ? LazyFilterSum(large->filter, small->filter, *offsets) : std::nullopt;
  if (!filter || !b.model().ReserveMemory(std::ssize(large->bias) * ByteSize(DType::kFloat32)))
    return nullptr;
  std::ranges::transform(large->bias, small->bias, large->bias.begin(), std::plus());
  b.set_origin(conv->origin);
  return b.Emit("Conv",
                {large->x, b.model().Constant(*filter, conv->input(1)->name),
                 HeldVector(b, large->bias, conv->input(2))},
                conv->attributes);
}

}  // namespace

bool MergeConvolutions(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    if (!node.Is("Add")) return {};
    Value* sum = Sum(node.input(0), node.input(1), b);
    if (!sum) sum = Sum(node.input(1), node.input(0), b);
    if (!sum) return {};
    sum->type = node.output()->type;
    return sum;
  });
}

}  // namespace p2o
