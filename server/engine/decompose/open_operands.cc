#include "engine/decompose/open_operands.h"

#include <algorithm>

#include "engine/decompose/empty_operands.h"

namespace p2o {
namespace {

Value* OverBatchOf(Builder& b, Value* x, Value* other) {
  Values lengths;
  for (int64_t axis = -other->rank(); axis < -2; ++axis) {
    if (MayBeZero(other->dim(axis)) && (-axis > x->rank() || x->dim(axis) == 1)) {
      lengths.push_back(b.Length(other, axis));
    } else if (!lengths.empty()) {
      lengths.push_back(b.Ints({1}));
    }
  }
  if (lengths.empty()) return x;
  lengths.push_back(b.Ints({1, 1}));
  return b.Expand(x, b.Concat(lengths));
}

}  // namespace

Values WithBias(const Node& normalization, Builder& b) {
  if (normalization.input(2)) return {};
  Value* scale = normalization.input(1);
  return b.EmitMany(normalization.op,
                    {normalization.input(0), scale, b.Full(b.ShapeOf(scale), 0, scale->dtype())},
                    normalization.attributes, normalization.outputs().size());
}

Values ProductOfWholeBatches(const Node& product, Builder& b) {
  Value* x = product.input(0);
  Value* y = product.input(1);
  if (!x->type.shape || !y->type.shape) return {};
  if (y->rank() == 1 && std::ranges::any_of(std::span(x->shape()).first(x->rank() - 1), MayBeZero))
    return b.Squeeze(b.Emit("MatMul", {x, b.Unsqueeze(y, {1})}), {-1});
  if (y->rank() < 3) return {};
  if (std::ranges::count(std::span(y->shape()).first(y->rank() - 2), Dim(1)) == y->rank() - 2) return {};
  const Values whole = {OverBatchOf(b, x, y), OverBatchOf(b, y, x)};
  if (whole == product.inputs()) return {};
  Value* result = b.Emit("MatMul", whole);
  // A vector has become a row.
  return x->rank() == 1 ? b.Squeeze(result, {-2}) : result;
}

bool SamplesZerosOutside(const Node& sampling) { return sampling.String("padding_mode", "zeros") == "zeros"; }

void BoundGrid(Node& sampling, Builder& b) {
  constexpr int kFar = 8;  // The image spans -1 to 1, and a pixel reaches at most 2 past its edge.
  sampling.SetInput(1, b.Clip(sampling.input(1), -kFar, kFar));
}

}  // namespace p2o
