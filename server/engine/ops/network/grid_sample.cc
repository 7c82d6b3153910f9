#include "engine/ops/network/families.h"
#include "engine/ops/network/grid_positions.h"

namespace p2o {
namespace {

// Up to Paddle 3.1 a tie goes away from zero. In a volume, the bounds are also checked before the rounding.
Value* NearestPixelsTiesAway(Builder& b, Value* positions, Value* lengths, bool is_volume) {
  Value* rounded = b.Emit("Floor", {b.Add(positions, 0.5)});
  Value* inside = is_volume
                      ? b.And(b.GreaterOrEqual(positions, 0), b.LessOrEqual(positions, b.Sub(lengths, 1)))
                      : b.Greater(positions, -0.5);
  return b.Where(inside, rounded, -1);
}

Values GridSample(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* grid = op.Input("grid");
  if ((x->rank() != 4 && x->rank() != 5) || grid->rank() != x->rank()) {
    throw MalformedGraph(Format("{} is no grid for {}", ToString(grid->type), ToString(x->type)));
  }
  const bool is_nearest = op.Choice("mode", {"bilinear", "nearest"}) == "nearest";
  const bool rounds_away = op.Bool("rounds_ties_away", false) && is_nearest;
  std::string padding(op.Choice("padding_mode", {"zeros", "border", "reflection"}));
  bool align_corners = op.Bool("align_corners");
  // A runtime reflects after it rounds, and cannot reflect about the aligned corners of a single pixel.
  const bool may_be_flat = std::ranges::any_of(std::span(x->shape()).subspan(2),
                                               [](Dim dim) { return !dim.is_number() || dim == 1; });
  if (rounds_away || (padding == "reflection" && (is_nearest || (align_corners && may_be_flat)))) {
    Value* positions = GridPositions(b, x, grid, padding, align_corners);
    Value* lengths = b.Cast(GridLengths(b, x), positions->dtype());
    if (is_nearest) {
      positions = rounds_away ? NearestPixelsTiesAway(b, positions, lengths, x->rank() == 5)
                              : b.Emit("Round", {positions});
    }
    grid = b.Sub(b.Div(b.Add(b.Mul(positions, 2), 1), lengths), 1);
    align_corners = false;
    if (padding == "reflection") padding = "border";
  }
  Value* samples = b.Emit("GridSample", {b.Cast(x, grid->dtype()), grid},
                          {{"mode", is_nearest ? "nearest" : "linear"},
                           {"padding_mode", padding},
                           {"align_corners", align_corners}});
  return b.Cast(samples, x->dtype());
}

// Each column of theta weighs one coordinate, width first, and the last one is the offset.
Values AffineGrid(const Op& op, Builder& b) {
  Value* theta = op.Input("input");
  Value* shape = op.Vector("output_shape");
  const int64_t axes = shape->FixedDim(0) - 2;
  if (axes != 2 && axes != 3) throw MalformedGraph("its output_shape must have 4 or 5 lengths");
  const bool align_corners = op.Bool("align_corners");
  Value* spread = b.Unsqueeze(theta, Indices(1, 1 + axes));
  Value* grid = b.Gather(spread, b.Int(axes), -1);
  for (int64_t i = 0; i < axes; ++i) {
    Value* count = b.Gather(shape, b.Int(2 + i));
    Value* length = b.Cast(count, theta->dtype());
    Value* steps = b.Mul(b.Cast(b.Iota(count), theta->dtype()), 2);
    Value* line = b.Sub(align_corners ? b.Div(steps, b.Sub(length, 1)) : b.Div(b.Add(steps, 1), length), 1);
    Value* column = b.Gather(spread, b.Int(axes - 1 - i), -1);
    grid = b.Add(grid, b.Mul(b.Unsqueeze(line, Indices(1, 1 + axes - i)), column));
  }
  return grid;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"affine_grid", AffineGrid},
    {"grid_sample", GridSample},
});

}  // namespace

Lowerings GridSampleLowerings() { return kLowerings; }

}  // namespace p2o
