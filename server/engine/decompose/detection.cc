#include "engine/decompose/detection.h"

#include <limits>

// Both operators become a loop over the boxes, in which each pass reads only the window that its box covers.
// Done for all boxes at once, they would need gigabytes for an R-CNN.

namespace p2o {
namespace {

// The positions that a box covers along one axis, and what each has in each bin, as [bins, positions].
struct Span {
  Value* first;
  Value* end;
  Value* shares;
};

Value* Count(Builder& b, const Operand& count, DType dtype) { return b.Cast(b.Iota(count), dtype); }

// The span of the positions from `low` to `high`, which is never empty. `shares` gets those positions.
Span Cover(Builder& b, Value* low, Value* high, Value* length, const std::function<Value*(Value*)>& shares) {
  const auto inside = [&](std::string_view reduction, Value* x) {
    Value* extreme = b.Reduce(reduction, x, Indices(0, x->rank()), false);
    return b.Cast(b.Clip(extreme, 0, b.Sub(length, 1)), DType::kInt64);
  };
  Value* first = inside("ReduceMin", low);
  Value* end = b.Add(b.Max(inside("ReduceMax", high), first), 1);
  return {first, end, shares(b.Cast(b.Emit("Range", {first, end, b.Int(1)}), low->dtype()))};
}

// Gives [C, rows, columns].
Value* Window(Builder& b, Value* x, Value* image, const Span& down, const Span& across) {
  const auto list = [&](Values numbers) {
    for (Value*& number : numbers) number = b.AsVector(number);
    return b.Concat(numbers);
  };
  Value* starts = list({image, down.first, across.first});
  return b.Squeeze(b.Slice(x, {0, 2, 3}, starts, list({b.Add(image, 1), down.end, across.end})), {0});
}

Values ForEachBox(const Node& node, Builder& b, int64_t rows, int64_t columns,
                  const std::function<Value*(Value* index)>& pool) {
  Value* boxes = b.Length(node.input(1), 0);
  const Values stacked = b.Loop(boxes, nullptr, {}, [&](Value* index, const Values& /*carried*/) {
    return LoopStep{.scanned = pool(index)};
  });
  // A loop without passes does not know the shape of what it stacks.
  return b.Reshape(stacked[0], b.Concat({boxes, b.Length(node.input(0), 1), b.Ints({rows, columns})}));
}

// A bin is the mean of evenly spaced samples, each of which mixes the two positions around it.
Span SampledSpan(const Node& node, Builder& b, Value* box, int64_t axis, int64_t bins) {
  const DType dtype = box->dtype();
  Value* length = b.Length(node.input(0), 3 - axis);
  Value* start = b.Gather(box, b.Int(axis));
  Value* size = b.Sub(b.Gather(box, b.Int(axis + 2)), start);
  if (node.String("coordinate_transformation_mode", "half_pixel") != "half_pixel") size = b.Max(size, 1);
  Value* bin_size = b.Div(size, bins);
  const int64_t ratio = node.Int("sampling_ratio", 0);
  Value* wanted = ratio > 0 ? b.Scalar(ratio, dtype) : b.Emit("Ceil", {bin_size});
  Value* count = b.Max(wanted, 1);
  Value* in_bin = b.Div(b.Add(Count(b, count, dtype), 0.5), count);
  Value* samples = b.Add(b.Mul(b.Add(b.Unsqueeze(Count(b, bins, dtype), {1}), in_bin), bin_size), start);
  Value* is_near = b.Equal(samples, b.Clip(samples, -1, length));
  Value* weights = b.Unsqueeze(b.Where(is_near, b.Div(b.Clip(wanted, 0, 1), count), 0), {2});
  samples = b.Clip(samples, 0, b.Sub(length, 1));
  return Cover(b, samples, b.Add(samples, 1), length, [&](Value* positions) {
    Value* distances = b.Emit("Abs", {b.Sub(b.Unsqueeze(samples, {2}), positions)});
    return b.Reduce("ReduceSum", b.Mul(b.Max(b.Sub(1, distances), 0), weights), {1}, false);
  });
}

// The shares are flags. `box` is an image and two corners, in whole cells.
Span BinnedSpan(const Node& node, Builder& b, Value* box, int64_t axis, int64_t bins) {
  Value* start = b.Gather(box, b.Int(axis + 1));
  Value* bin_size = b.Div(b.Max(b.Add(b.Sub(b.Gather(box, b.Int(axis + 3)), start), 1), 1), bins);
  Value* numbers = b.Unsqueeze(Count(b, bins, box->dtype()), {1});
  Value* low = b.Add(b.Emit("Floor", {b.Mul(numbers, bin_size)}), start);
  Value* high = b.Add(b.Emit("Ceil", {b.Mul(b.Add(numbers, 1), bin_size)}), start);
  return Cover(b, low, high, b.Length(node.input(0), 3 - axis), [&](Value* positions) {
    Value* is_past_start = b.GreaterOrEqual(positions, low);
    return b.And(is_past_start, b.Less(positions, high));
  });
}

}  // namespace

Values RoiAlignInLoop(const Node& node, Builder& b) {
  const bool is_aligned = node.String("coordinate_transformation_mode", "half_pixel") == "half_pixel";
  Value* boxes = b.Sub(b.Mul(node.input(1), node.Float("spatial_scale", 1)), is_aligned ? 0.5 : 0.0);
  const int64_t rows = node.Int("output_height", 1);
  const int64_t columns = node.Int("output_width", 1);
  return ForEachBox(node, b, rows, columns, [&](Value* index) {
    Value* box = b.Gather(boxes, index);
    const Span across = SampledSpan(node, b, box, 0, columns);
    const Span down = SampledSpan(node, b, box, 1, rows);
    Value* window = Window(b, node.input(0), b.Gather(node.input(2), index), down, across);
    Value* narrowed = b.Emit("MatMul", {window, b.Transpose(across.shares, {1, 0})});
    return b.Emit("MatMul", {down.shares, narrowed});
  });
}

// Shifting the boxes would not do: the early RoiAlign also widens any box to one cell.
Values AlignedRoiAlign(const Node& node, Builder& b) {
  return node.String("coordinate_transformation_mode", "half_pixel") == "half_pixel" ? RoiAlignInLoop(node, b)
                                                                                     : Values();
}

Values MaxRoiPoolInLoop(const Node& node, Builder& b) {
  constexpr double kNothing = -std::numeric_limits<double>::infinity();
  const double scale = node.Float("spatial_scale", 1);
  Value* scaled = b.Mul(node.input(1), b.Reals({1, scale, scale, scale, scale}, node.input(1)->dtype()));
  Value* magnitudes = b.Emit("Floor", {b.Add(b.Emit("Abs", {scaled}), 0.5)});
  Value* boxes = b.Mul(magnitudes, b.Emit("Sign", {scaled}));
  const std::vector<int64_t> bins = node.Ints("pooled_shape");
  return ForEachBox(node, b, bins[0], bins[1], [&](Value* index) {
    Value* box = b.Gather(boxes, index);
    const Span across = BinnedSpan(node, b, box, 0, bins[1]);
    const Span down = BinnedSpan(node, b, box, 1, bins[0]);
    Value* largest = Window(b, node.input(0), b.Cast(b.Gather(box, b.Int(0)), DType::kInt64), down, across);
    // Each round pools the last axis, and swaps the two.
    for (Value* flags : {across.shares, down.shares}) {
      Value* members = b.Where(flags, b.Unsqueeze(largest, {2}), kNothing);
      largest = b.Transpose(b.Reduce("ReduceMax", members, {3}, false), {0, 2, 1});
    }
    return b.Where(b.Equal(largest, kNothing), 0, largest);
  });
}

}  // namespace p2o
