#include "engine/graph/rearrangement.h"
#include "engine/passes/filled_lengths.h"
#include "engine/passes/rewriting.h"

// Gives each change of shape a constant target where one exists, and makes one node of a chain of them.

namespace p2o {
namespace {

// Only beside lengths that are never 0 can a target hold -1.
std::optional<std::vector<int64_t>> ConstantTarget(const Value* from, const Value* to,
                                                   const FilledLengths& is_filled) {
  if (!from->type.shape || !to->type.shape) return std::nullopt;
  std::vector<int64_t> target;
  bool may_copy_zero = false;
  for (const Dim length : to->shape()) {
    const int64_t axis = std::ssize(target);
    if (length.is_number() && length.value() > 0) {
      target.push_back(length.value());
    } else if (axis < from->rank() && from->dim(axis) == length) {
      target.push_back(0);
      may_copy_zero |= !is_filled(length);
    } else {
      target.push_back(-1);
    }
  }
  const int64_t inferred = std::ranges::count(target, -1);
  if (inferred > 1 || (inferred == 1 && may_copy_zero)) return std::nullopt;
  return target;
}

// True for a reshape, and for a transpose or a reduction that concerns only axes of length 1.
bool KeepsOrder(const Node* node) {
  if (!node || !node->input(0) || !node->input(0)->type.shape) return false;
  if (node->Is("Squeeze") || node->Is("ReduceMean") || node->Is("ReduceSum") || node->Is("ReduceMax")) {
    // A squeeze of a free axis must stay, as it fails for the lengths at which Paddle would keep the axis.
    const auto axes = node->input(1) ? node->input(1)->AsInts() : std::nullopt;
    return axes && !axes->empty() &&
           std::ranges::all_of(*axes, [&](int64_t axis) { return node->input(0)->dim(axis) == 1; });
  }
  if (!node->Is("Transpose")) return OnlyReshapes(*node);
  std::vector<int64_t> order = node->Ints("perm");
  if (order.empty()) return false;
  std::erase_if(order, [&](int64_t axis) { return node->input(0)->dim(axis) == 1; });
  return std::ranges::is_sorted(order);
}

// The axes of length 1 to take from `longer` to get `shorter`.
std::optional<std::vector<int64_t>> UnitAxes(const Value* longer, const Value* shorter) {
  if (!longer->type.shape || !shorter->type.shape) return std::nullopt;
  std::vector<int64_t> axes;
  int64_t matched = 0;
  for (int64_t axis = 0; axis < longer->rank(); ++axis) {
    if (matched < shorter->rank() && longer->dim(axis) == shorter->dim(matched)) {
      ++matched;
    } else if (longer->dim(axis) == 1) {
      axes.push_back(axis);
    } else {
      return std::nullopt;
    }
  }
  return matched == shorter->rank() ? std::optional(axes) : std::nullopt;
}

// One node with constant operands that gives `x` the shape of `like`, or null.
Value* ReshapedLike(Value* x, const Value* like, const FilledLengths& is_filled, Builder& b) {
  if (HaveSameType(x, like)) return x;
  Value* result = nullptr;
  if (const auto target = ConstantTarget(x, like, is_filled)) {
    result = b.Emit("Reshape", {x, b.Ints(*target)});
  } else if (const auto added = UnitAxes(like, x)) {
    result = b.Unsqueeze(x, *added);
  } else if (const auto removed = UnitAxes(x, like)) {
    result = b.Squeeze(x, *removed);
  }
  // Inference cannot always tell again which symbol -1 stands for.
  if (result && result->producer()) result->type = like->type;
  return result;
}

// A computed target gives the same shape to any tensor of the size, unless it copies a length.
bool CopiesNoLength(const Node& reshape, const FilledLengths& is_filled) {
  const auto is_own = [&](Dim length) { return length == -1 || is_filled(length); };
  const std::optional<std::vector<Dim>>& target = reshape.input(1)->elements;
  return reshape.Int("allowzero", 0) != 0 || (target && std::ranges::all_of(*target, is_own));
}

// True for a Reshape that computes its target, or leaves to the runtime a length that is known.
bool HasPlainerTarget(const Node& node) {
  // A runtime inserts only one axis at a time.
  if (node.Is("Unsqueeze")) return node.input(1)->fixed_size() > 1 && node.output()->fixed_size() > 0;
  if (!node.Is("Reshape")) return false;
  if (!node.input(1)->constant) return true;
  return node.output()->fixed_size() > 0 && node.output()->fixed_shape() != node.input(1)->AsInts();
}

// Paddle pads an image as a volume of depth 1.
Values PadOfLowerRank(const Node& squeeze, Builder& b) {
  const Node* pad = SoleProducerOf(squeeze.input(0), "Pad");
  const Node* unsqueeze = pad && !pad->input(3) ? ProducerOf(pad->input(0), "Unsqueeze") : nullptr;
  if (!unsqueeze || unsqueeze->input(1) != squeeze.input(1)) return {};
  const std::optional<std::vector<int64_t>> axes = squeeze.input(1)->AsInts();
  const std::optional<std::vector<int64_t>> amounts = pad->input(1)->AsInts();
  if (!axes || !amounts || std::ranges::min(*axes) < 0) return {};
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < std::ssize(*amounts); ++i) {
    if (!std::ranges::contains(*axes, i % (std::ssize(*amounts) / 2))) {
      kept.push_back((*amounts)[i]);
    } else if ((*amounts)[i] != 0) {
      return {};
    }
  }
  if (kept.empty()) return {};
  return b.Emit("Pad", {unsqueeze->input(0), b.Ints(kept), pad->input(2)}, pad->attributes);
}

Values Merged(const Node& node, const FilledLengths& is_filled, Builder& b) {
  constexpr size_t kLongestChain = 8;
  if (!KeepsOrder(&node)) return {};
  Values sources = node.input(0);
  while (sources.size() < kLongestChain && KeepsOrder(sources.back()->producer()))
    sources.push_back(sources.back()->producer()->input(0));
  for (size_t i = sources.size(); i-- > (HasPlainerTarget(node) ? 0 : 1);) {
    if (Value* result = ReshapedLike(sources[i], node.output(), is_filled, b)) return result;
  }
  if (sources.size() == 1 || !node.Is("Reshape") || !CopiesNoLength(node, is_filled)) return {};
  Value* result = b.Emit("Reshape", {sources.back(), node.input(1)}, node.attributes);
  if (result->producer()) result->type = node.output()->type;
  return result;
}

}  // namespace

bool MergeReshapes(Model& model) {
  const FilledLengths is_filled(model.graph());
  return Rewrite(model, [&](Node& node, Builder& b) {
    const Values padded = node.Is("Squeeze") ? PadOfLowerRank(node, b) : Values();
    return padded.empty() ? Merged(node, is_filled, b) : padded;
  });
}

}  // namespace p2o
