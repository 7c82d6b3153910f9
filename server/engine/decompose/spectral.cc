#include "engine/decompose/spectral.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace p2o {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// The points at `length` equal steps clockwise around the unit circle, as [length, 2].
Value* UnitRoots(Builder& b, Value* length, DType dtype) {
  constexpr int64_t kMostStored = 1 << 14;
  const auto count = static_cast<int64_t>(length->AsReal().value_or(0));
  if (count > 0 && count <= kMostStored && b.model().ReserveMemory(2 * count * ByteSize(dtype))) {
    std::vector<double> roots;
    for (int64_t step = 0; step < count; ++step) {
      const double angle = kTurn * static_cast<double>(step) / static_cast<double>(count);
      roots.insert(roots.end(), {std::cos(angle), -std::sin(angle)});
    }
    return b.Constant(Tensor::FromReals(dtype, {count, 2}, roots));
  }
  // Of the two, only the sine has a float64 kernel everywhere.
  Value* turns = b.Div(b.Cast(b.Iota(length), DType::kFloat64), b.Cast(length, DType::kFloat64));
  turns = b.Add(b.Unsqueeze(turns, {1}), b.Reals({0.25, 0.5}, DType::kFloat64));
  return b.Cast(b.Emit("Sin", {b.Mul(turns, kTurn)}), dtype);
}

}  // namespace

// A product with the transform's matrix, which the graph builds from the roots so that the file stays small.
Values DftByMatrix(const Node& node, Builder& b) {
  const int64_t axis = node.input(2)->AsInts().value().at(0);
  if (node.input(1) || node.Int("inverse", 0) != 0) return {};
  Value* z = b.MoveAxis(node.input(0), axis, -2);
  const DType dtype = z->dtype();
  Value* length = b.Length(z, -2);
  Value* bins = node.Int("onesided", 0) != 0 ? b.Add(b.Div(length, 2), 1) : length;
  Value* roots = UnitRoots(b, length, dtype);
  Value* steps = b.Emit("Mod", {b.Mul(b.Unsqueeze(b.Iota(length), {1}), b.Iota(bins)), b.Max(length, 1)});
  // One matrix for each part, as a Reshape of their product would fail on an empty batch.
  const auto matrix = [&](int64_t part) { return b.Gather(b.Gather(roots, b.Int(part), 1), steps); };
  const Values matrices = {matrix(0), matrix(1)};
  const auto transformed = [&](int64_t part) {
    Value* signal = b.Gather(z, b.Int(part), -1);
    Values products;
    for (Value* each : matrices) products.push_back(b.Unsqueeze(b.Emit("MatMul", {signal, each}), {-1}));
    return b.Concat(products, -1);
  };
  Value* spectrum = transformed(0);
  if (z->FixedDim(-1) == 2) {
    Value* times_i = b.Mul(b.Gather(transformed(1), b.Ints({1, 0}), -1), b.Reals({-1, 1}, dtype));
    spectrum = b.Add(spectrum, times_i);
  }
  return b.MoveAxis(spectrum, -2, axis);
}

Values DftInFloat64(const Node& node, Builder& b) {
  Value* z = node.input(0);
  const Dim length = z->dim(node.input(2)->AsInts().value().at(0));
  if (z->dtype() != DType::kFloat32 ||
      (length.is_number() && std::has_single_bit(static_cast<uint64_t>(length.value()))))
    return {};
  return b.Cast(b.Emit("DFT", {b.Cast(z, DType::kFloat64), node.input(1), node.input(2)}, node.attributes),
                z->dtype());
}

bool MayTransformNothing(const Node& dft) {
  const Dim length = dft.input(0)->dim(dft.input(2)->AsInts().value().at(0));
  return !length.is_number() || length == 0;
}

void TransformAtLeastOne(Node& dft, Builder& b) {
  Value* z = dft.input(0);
  const int64_t axis = dft.input(2)->AsInts().value().at(0);
  Value* length = b.Length(z, axis);
  Value* pads =
      b.Concat({b.Ints(std::vector<int64_t>(z->rank() + axis, 0)), b.Cast(b.Equal(length, 0), DType::kInt64),
                b.Ints(std::vector<int64_t>(z->rank() - axis - 1, 0))});
  Value* spectrum = b.Emit("DFT", {b.Emit("Pad", {z, pads}), nullptr, dft.input(2)}, dft.attributes);
  ReplaceNode(dft, b.Slice(spectrum, {axis}, {0}, length));
}

}  // namespace p2o
