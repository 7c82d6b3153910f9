// On a vertical line, a polygon is a sum of steps: +1 below each upper edge, and -1 below each lower one. The
// signs add up to 0, so two polygons share -1/2 * sum(sign * sign' * |y - y'|) of the line. That is
// integrated for each pair of edges. Nothing is clipped, so edges that touch or coincide need no case of
// their own.

#include "engine/ops/detection/polygons.h"

#include "engine/ops/detection/ragged.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

struct Pieces {
  Value* left;
  Value* right;
  Value* base;  // The y at the left end.
  Value* slope;
  Value* sign;

  static Pieces Of(const Values& fields) { return {fields[0], fields[1], fields[2], fields[3], fields[4]}; }
  Values fields() const { return {left, right, base, slope, sign}; }
  Value* Rise(Builder& b, Value* x) const { return b.Mul(slope, b.Sub(x, left)); }
  Pieces Unsqueezed(Builder& b, int64_t axis) const {
    Values all = fields();
    for (Value*& field : all) field = b.Unsqueeze(field, {axis});
    return Of(all);
  }
};

Value* Abs(Builder& b, Value* x) { return b.Emit("Abs", {x}); }

Value* Sum(Builder& b, Value* x) { return b.Reduce("ReduceSum", x, {1}, true); }

Value* MostSet(Builder& b, Value* flags) {
  Value* counts = CountSet(b, flags, DType::kFloat32);
  return b.Cast(b.AsVector(b.Reduce("ReduceMax", counts, Indices(0, counts->rank()), false)), DType::kInt64);
}

Value* OfNextCorner(Builder& b, Value* x) {
  return b.Concat({b.Slice(x, {1}, {1}, {kToEnd}), b.Slice(x, {1}, {0}, {1})}, 1);
}

Value* FromFirstCorner(Builder& b, Value* x) { return b.Sub(x, b.Slice(x, {1}, {0}, {1})); }

// Twice the signed area of the triangle between the origin and each edge.
Value* Fan(Builder& b, Value* x, Value* y) {
  Value* forward = b.Mul(x, OfNextCorner(b, y));
  return b.Sub(forward, b.Mul(y, OfNextCorner(b, x)));
}

// The sign is the edge's direction, which tells upper from lower unless the polygon crosses itself.
Pieces EdgesOf(Builder& b, Value* x, Value* y) {
  constexpr double kSteepest = 1e12;
  Value* next_x = OfNextCorner(b, x);
  Value* next_y = OfNextCorner(b, y);
  Value* run = b.Sub(next_x, x);
  Value* rise = b.Sub(next_y, y);
  Value* has_slope = b.Less(Abs(b, rise), b.Mul(Abs(b, run), kSteepest));
  return {b.Min(x, next_x), b.Max(x, next_x), b.Where(b.Less(x, next_x), y, next_y),
          b.Where(has_slope, b.Div(rise, run), 0), b.Emit("Sign", {run})};
}

// The x of each corner and of each crossing of two edges, rising. The last may repeat.
Value* Cuts(Builder& b, const Pieces& edges, Value* x) {
  const Pieces p = edges.Unsqueezed(b, 2);
  const Pieces q = edges.Unsqueezed(b, 1);
  Value* start = b.Max(p.left, q.left);
  Value* lead = b.Sub(p.base, q.base);
  lead = b.Add(lead, p.Rise(b, start));
  lead = b.Sub(lead, q.Rise(b, start));
  Value* meeting = b.Add(start, b.Div(lead, b.Sub(q.slope, p.slope)));
  Value* is_after_start = b.Less(start, meeting);
  Value* is_within = b.And(is_after_start, b.Less(meeting, b.Min(p.right, q.right)));
  Value* places = b.Iota(b.Length(x, 1));
  Value* crosses = AsMatrix(b, b.And(is_within, b.Less(b.Unsqueeze(b.Add(places, 1), {1}), places)), 1);
  Value* last = b.Reduce("ReduceMax", x, {1}, true);
  Value* all = b.Concat({x, b.Where(crosses, AsMatrix(b, meeting, 1), last)}, 1);
  Value* most = MostSet(b, crosses);
  return b.Neg(Largest(b, b.Neg(all), b.Add(most, b.Length(x, 1))).values);
}

// Between two cuts no edges cross, so from the top down their signs alternate.
Pieces Untangled(Builder& b, const Pieces& edges, Value* x) {
  Value* cuts = b.Unsqueeze(Cuts(b, edges, x), {2});
  Value* left = b.Slice(cuts, {1}, {0}, {-1});
  Value* right = b.Slice(cuts, {1}, {1}, {kToEnd});
  const Pieces all = edges.Unsqueezed(b, 1);
  Value* has_begun = b.LessOrEqual(all.left, left);
  Value* spans = b.And(has_begun, b.Less(left, all.right));
  Value* base = b.Add(all.base, all.Rise(b, left));
  Value* middle = b.Add(base, b.Mul(all.slope, b.Mul(b.Sub(right, left), 0.5)));
  Value* depth = b.Max(MostSet(b, spans), 2);
  const auto [heights, order] = Largest(b, b.Where(spans, middle, kNoScore), depth);
  Value* shape = b.ShapeOf(order);
  Value* signs = b.Cast(b.Sub(1, b.Mul(b.Binary("Mod", b.Iota(depth), 2), 2)), x->dtype());
  Values fields = {b.Expand(left, shape), b.Expand(right, shape), Pick(b, base, order),
                   Pick(b, b.Expand(all.slope, b.ShapeOf(base)), order),
                   b.Where(b.Greater(heights, kNoScore), signs, 0)};
  for (Value*& field : fields) field = AsMatrix(b, field, 1);
  return Pieces::Of(fields);
}

// A quadrilateral whose two triangles turn the same way does not cross itself.
Value* MayCross(Builder& b, Value* fan) {
  if (fan->dim(1) != 4) return b.Full(b.Concat({b.Length(fan, 0), b.Ints({1})}), 1, DType::kBool);
  Value* second = b.Slice(fan, {1}, {1}, {2});
  return b.Less(b.Mul(second, b.Slice(fan, {1}, {2}, {3})), 0);
}

Value* Outlines(Builder& b, Value* x, Value* y, Value* may_cross) {
  const Pieces edges = EdgesOf(b, x, y);
  const auto as_they_are = [&]() -> Values { return b.Concat(edges.Unsqueezed(b, 1).fields(), 1); };
  const auto untangled = [&]() -> Values {
    return b.Concat(Untangled(b, edges, x).Unsqueezed(b, 1).fields(), 1);
  };
  return (x->dim(1) == 4 ? b.If(MostSet(b, may_cross), untangled, as_they_are) : untangled()).front();
}

// The fields of `table`'s rows. The rows go last, because a short last axis makes a broadcast slow.
Values FieldsOfRows(Builder& b, Value* table, Value* rows, int64_t fields) {
  return b.SplitEvenly(b.MoveAxis(b.Gather(table, rows), 0, -1), 0, fields);
}

// The pieces are [1, pieces, pairs].
Value* SharedArea(Builder& b, const Pieces& first, const Pieces& q) {
  constexpr double kTiny = 1e-30;
  Values fields = first.fields();
  for (Value*& field : fields) field = b.Unsqueeze(b.Squeeze(field, {0}), {1});
  const Pieces p = Pieces::Of(fields);
  Value* start = b.Max(p.left, q.left);
  Value* width = b.Emit("Relu", {b.Sub(b.Min(p.right, q.right), start)});
  // Over that width, y - y' runs from gap - swing to gap + swing.
  Value* half_slope = b.Mul(p.slope, 0.5);
  Value* swing = b.Mul(b.Sub(half_slope, b.Mul(q.slope, 0.5)), width);
  Value* gap = b.Add(b.Sub(p.base, q.base), swing);
  gap = b.Add(gap, p.Rise(b, start));
  gap = Abs(b, b.Sub(gap, q.Rise(b, start)));
  Value* larger = b.Add(b.Max(gap, Abs(b, swing)), kTiny);
  Value* twice_mean = b.Add(larger, b.Mul(b.Div(gap, larger), gap));
  Value* sum = b.Reduce("ReduceSum", b.Mul(b.Mul(twice_mean, width), p.sign), {0}, true);
  return b.Mul(Abs(b, b.Reduce("ReduceSum", b.Mul(sum, q.sign), {1}, false)), 0.25);
}

}  // namespace

Polygons PolygonsOf(Builder& b, Value* corners) {
  Value* x = b.Slice(corners, {1}, {0}, {kToEnd}, {2});
  Value* y = b.Slice(corners, {1}, {1}, {kToEnd}, {2});
  const auto bound = [&](std::string_view extreme) {
    return b.Concat({b.Reduce(extreme, x, {1}, true), b.Reduce(extreme, y, {1}, true)}, 1);
  };
  Value* low = bound("ReduceMin");
  Value* high = bound("ReduceMax");
  Value* near_x = FromFirstCorner(b, x);
  Value* fan = Fan(b, near_x, FromFirstCorner(b, y));
  Value* area = b.Mul(Abs(b, Sum(b, fan)), 0.5);
  // Paddle's own sum, about the image's origin, says whether there is an area at all. -1 marks that there is
  // none.
  Value* areas = b.Where(b.Greater(Abs(b, Sum(b, Fan(b, x, y))), 0), area, -1);
  Value* may_cross = MayCross(b, fan);
  return {Outlines(b, x, y, may_cross), b.Concat({areas, b.Sub(high, low)}, 1), low, high, may_cross};
}

Value* OverlapOfPairs(Builder& b, const Polygons& all, Value* first, Value* second) {
  const Pieces pieces = Pieces::Of(FieldsOfRows(b, all.outlines, first, 5));
  Value* shared = SharedArea(b, pieces, Pieces::Of(FieldsOfRows(b, all.outlines, second, 5)));
  const Values p = FieldsOfRows(b, all.measures, first, 3);
  const Values q = FieldsOfRows(b, all.measures, second, 3);
  // Polygons that lie apart share only rounding errors, and a threshold of 0 must not see those.
  Value* width = b.Mul(b.Min(p[1], q[1]), shared->dtype() == DType::kFloat64 ? 1e-14 : 1e-6);
  Value* is_real = b.Greater(shared, b.Mul(width, b.Add(p[2], q[2])));
  Value* counts = b.And(is_real, b.Greater(b.Min(p[0], q[0]), -1));
  return b.Squeeze(b.Where(counts, b.Div(shared, b.Sub(b.Add(p[0], q[0]), shared)), 0), {0});
}

}  // namespace p2o
