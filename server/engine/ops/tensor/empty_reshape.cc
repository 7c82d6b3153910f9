#include "engine/ops/tensor/empty_reshape.h"

#include <algorithm>

#include "engine/graph/reshape_targets.h"
#include "engine/ops/features.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// True if `x` can be empty while a length that a 0 would copy is not.
bool MayCopyALength(const Value* x, const Shape& target) {
  const bool has_rest = std::ranges::contains(target, Dim(-1));
  Shape copied;
  for (int64_t axis = 0; axis < std::ssize(target); ++axis) {
    if (target[axis] == 0) copied.push_back(axis < x->rank() ? x->dim(axis) : Dim());
  }
  // Beside -1, Paddle demands as many zeros as `x` has, so it is enough that no other axis can be empty.
  return !copied.empty() && std::ranges::any_of(x->shape(), [&](Dim length) {
    if (length.is_number() && length != 0) return false;
    return has_rest ? !std::ranges::contains(copied, length)
                    : std::ranges::count(copied, length) < std::ssize(copied);
  });
}

Value* ExactLengths(Builder& b, Value* x, Value* target) {
  Value* from = b.ShapeOf(x);
  std::vector<int64_t> axes = Indices(0, target->FixedDim(0));
  for (int64_t& axis : axes) axis = std::min(axis, x->rank() - 1);
  Value* is_empty = b.Equal(b.Emit("Size", {x}), 0);
  Value* lengths = b.Where(b.Equal(target, 0), b.Where(is_empty, 0, b.Gather(from, b.Ints(axes))), target);
  Value* is_rest = b.Equal(target, -1);
  return b.Where(is_rest, RemainingLength(b, from, b.Where(is_rest, 1, lengths)), lengths);
}

}  // namespace

// Later stages take a computed length at its word. That is wrong only beside -1, which then makes up for the
// copy.
Value* ReshapeWithCopyingZeros(Builder& b, Value* x, Value* target) {
  if (!x->type.shape || !target->elements || !std::ranges::contains(*target->elements, Dim(-1)))
    return b.Reshape(x, target);
  const Shape entries = *target->elements;
  const auto moves_a_free_length = [&](int64_t i) {
    return i < x->rank() && !entries[i].is_number() && !entries[i].is_unknown() && entries[i] != x->dim(i) &&
           std::ranges::contains(x->shape(), entries[i]);
  };
  const std::vector<int64_t> places = Indices(0, std::ssize(entries));
  if (std::ranges::none_of(places, moves_a_free_length) || HoldsFeatures(x)) return b.Reshape(x, target);
  Values parts;
  for (const int64_t i : places) {
    Value* entry = b.Slice(target, {0}, {i}, {i + 1});
    parts.push_back(moves_a_free_length(i) ? b.Where(b.Equal(entry, 0), b.Length(x, i), entry) : entry);
  }
  return b.Reshape(x, b.Concat(parts));
}

Value* ReshapeWithLiteralZeros(Builder& b, Value* x, Value* target) {
  const int64_t rank = target->fixed_size().value_or(0);
  if (!x->type.shape || x->fixed_size() > 0 || rank < 2 || rank > kMaxRank) return b.Reshape(x, target);
  const Shape entries = target->elements.value_or(Shape(rank));
  const bool may_differ = std::ranges::all_of(entries, &Dim::is_unknown) || MayCopyALength(x, entries);
  // Networks reshape their features with copies, as attention does with [0, 0, heads, size]. To follow Paddle
  // there would hide every later length from us and from the runtimes' fusions.
  if (!may_differ || (!std::ranges::contains(x->shape(), Dim(0)) && HoldsFeatures(x)))
    return b.Reshape(x, target);
  return ReshapeExactly(b, x, ExactLengths(b, x, target));
}

}  // namespace p2o
