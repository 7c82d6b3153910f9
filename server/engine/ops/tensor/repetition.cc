#include "engine/base/limits.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// Paddle keeps a length with -1, and ONNX with 1.
Value* ExpandTo(Builder& b, Value* x, Value* shape) {
  return b.Expand(x, b.Where(b.Less(shape, 0), 1, shape));
}

Values Expand(const Op& op, Builder& b) { return ExpandTo(b, op.Input("x"), op.Vector("shape")); }

Values ExpandAs(const Op& op, Builder& b) {
  Value* declared = op.Vector("target_shape");
  Value* y = op.OptionalInput("y");
  return y ? b.Expand(op.Input("x"), b.ShapeOf(y)) : ExpandTo(b, op.Input("x"), declared);
}

Values BroadcastTensors(const Op& op, Builder& b) { return Broadcast(b, op.Inputs("input")); }

Values Meshgrid(const Op& op, Builder& b) {
  Values grids = op.Inputs("inputs");
  Values lengths;
  for (Value*& grid : grids) {
    grid = b.AsVector(grid);
    lengths.push_back(b.ShapeOf(grid));
  }
  Value* shape = b.Concat(lengths);
  for (int64_t i = 0; i < std::ssize(grids); ++i)
    grids[i] = b.Expand(b.Unsqueeze(grids[i], Indices(1, std::ssize(grids) - i)), shape);
  return grids;
}

// Whichever of the shape and the counts is shorter gets leading ones.
Value* Tiled(Builder& b, Value* x, Value* counts) {
  const int64_t given = counts->FixedDim(0);
  if (given > kMaxRank) throw MalformedGraph("there are too many counts");
  x = WithRank(b, x, std::max(given, x->rank()));
  counts = b.Concat({b.Ints(std::vector<int64_t>(x->rank() - given, 1)), counts});
  return counts->AsInts() == std::vector<int64_t>(x->rank(), 1) ? x : b.Emit("Tile", {x, counts});
}

Values Tile(const Op& op, Builder& b) { return Tiled(b, op.Input("x"), op.Vector("repeat_times")); }

Values TileAs(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return Tiled(b, x, b.Div(b.ShapeOf(op.Input("target_tensor")), b.ShapeOf(x)));
}

// 0 as often as the first count says, then 1, and so on: the sum steps up wherever a run ends.
Value* RunNumbers(Builder& b, Value* counts) {
  Value* ends = b.Emit("CumSum", {counts, b.Int(0)});
  Value* room = b.Full(b.Add(b.Reduce("ReduceSum", counts, {0}, true), 1), 0, DType::kInt64);
  Value* marks = b.Emit("ScatterElements", {room, ends, b.Full(b.ShapeOf(ends), 1, DType::kInt64)},
                        {{"reduction", "add"}});
  return b.Slice(b.Emit("CumSum", {marks, b.Int(0)}), {0}, {0}, {-1});
}

Values RepeatInterleave(const Op& op, Builder& b) {
  op.Ignore({"output_size"});  // It only saves Paddle from adding up the counts.
  Value* x = op.Input("x");
  const int64_t axis = x->Axis(op.Int("axis"));
  Value* counts = op.Vector("repeats");
  if (const auto numbers = counts->AsInts(); numbers && std::ranges::all_of(*numbers, std::logical_not()))
    return b.Slice(x, {axis}, {0}, {0});
  if (counts->fixed_size() != 1) return b.Gather(x, RunNumbers(b, counts), axis);
  Value* shape = b.Concat({counts, b.Ints(std::vector<int64_t>(x->rank() - axis - 1, 1))});
  return MergeAxes(b, b.Expand(b.Unsqueeze(x, {axis + 1}), shape), axis, axis + 2);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"broadcast_tensors", BroadcastTensors},
    {"expand", Expand},
    {"expand_as", ExpandAs},
    {"legacy.expand_as", TileAs},
    {"meshgrid", Meshgrid},
    {"repeat_interleave", RepeatInterleave},
    {"repeat_interleave_with_tensor_index", RepeatInterleave},
    {"tile", Tile},
});

}  // namespace

Lowerings RepetitionLowerings() { return kLowerings; }

}  // namespace p2o
