#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// `reduction` is ONNX's. With "none", the last of the updates to one element wins.
Value* Put(Builder& b, Value* x, Value* indices, Value* updates, int64_t axis, std::string_view reduction) {
  Attributes attributes = {{"axis", x->Axis(axis)}};
  if (reduction != "none") attributes.emplace_back("reduction", std::string(reduction));
  return b.Emit("ScatterElements", {x, indices, updates}, std::move(attributes));
}

// One index for each element of `updates`, from one for each of its slices along the axis.
Value* SpreadIndex(Builder& b, Value* index, Value* updates, int64_t axis) {
  return b.Expand(b.Unsqueeze(index, Indices(1, updates->rank() - updates->Axis(axis))), b.ShapeOf(updates));
}

// Without `overwrite`, a row that is named becomes the sum of its updates.
Values Scatter(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* index = b.AsVector(op.Input("index"));
  if (index->fixed_size() != 1 && op.Input("updates")->rank() != x->rank())
    throw MalformedGraph("its updates have another rank than the tensor that they go into");
  // Paddle disregards the rows that have no index.
  Value* updates = b.Slice(WithRank(b, op.Input("updates"), x->rank()), {0}, {0}, b.ShapeOf(index));
  Value* indices = SpreadIndex(b, index, updates, 0);
  if (op.Bool("overwrite")) return Put(b, x, indices, updates, 0, "none");
  Value* cleared = Put(b, x, indices, b.Full(b.ShapeOf(updates), 0, x->dtype()), 0, "none");
  return Put(b, cleared, indices, updates, 0, "add");
}

Values IndexAdd(const Op& op, Builder& b) {
  Value* updates = op.Input("add_value");
  const int64_t axis = op.Int("axis");
  return Put(b, op.Input("x"), SpreadIndex(b, b.AsVector(op.Input("index")), updates, axis), updates, axis,
             "add");
}

Values ScatterNdAdd(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* index = op.Input("index");
  Value* updates = op.Input("updates");
  // With no coordinates, each index selects everything.
  if (index->dim(-1) == 0)
    return b.Add(x, b.Reduce("ReduceSum", updates, Indices(0, index->rank() - 1), false));
  return b.Emit("ScatterND", {x, b.Cast(index, DType::kInt64), updates}, {{"reduction", "add"}});
}

Value* PutMean(Builder& b, Value* x, Value* indices, Value* updates, int64_t axis, bool includes_self,
               bool truncates) {
  Value* sums = Put(b, x, indices, updates, axis, "add");
  Value* counts = Put(b, b.Full(b.ShapeOf(x), includes_self, DType::kInt64), indices,
                      b.Full(b.ShapeOf(indices), 1, DType::kInt64), axis, "add");
  counts = b.Cast(b.Max(counts, 1), x->dtype());
  if (IsInteger(x->dtype()) && !truncates) sums = b.Sub(sums, b.Binary("Mod", sums, counts));
  return b.Div(sums, counts);
}

Values PutAlongAxis(const Op& op, Builder& b) {
  Value* x = op.Input("arr");
  Value* indices = op.Input("indices");
  const int64_t axis = op.Int("axis");
  const bool includes_self = op.Bool("include_self", true);
  const bool truncates = op.Bool("mean_truncates", false);
  const std::string_view reduce =
      op.Choice("reduce", {"assign", "add", "mean", "mul", "multiply", "amax", "amin"});
  // The values may outnumber the indices.
  Value* updates = b.Slice(op.Input("values"), Indices(0, x->rank()), std::vector<int64_t>(x->rank(), 0),
                           b.ShapeOf(indices));
  if (reduce == "assign") return Put(b, x, indices, updates, axis, "none");
  const bool is_extreme = reduce == "amax" || reduce == "amin";
  const bool is_product = reduce.starts_with("mul");
  if (!includes_self) {
    Value* neutral = is_extreme ? updates : b.Full(b.ShapeOf(indices), is_product, x->dtype());
    x = Put(b, x, indices, neutral, axis, "none");
  }
  if (reduce == "mean") return PutMean(b, x, indices, updates, axis, includes_self, truncates);
  return Put(b, x, indices, updates, axis, is_extreme ? reduce.substr(1) : is_product ? "mul" : "add");
}

// Pools row i of `rows` into group ids[i]. A group without rows is 0.
Value* PoolGroups(const Op& op, Builder& b, std::string_view argument, Value* rows, Value* ids,
                  Value* groups) {
  const std::string_view how = op.Choice(argument, {"SUM", "MEAN", "MAX", "MIN"});
  Value* zeros = b.Full(b.Concat({groups, b.ShapeOf(rows, 1, kToEnd)}), 0, rows->dtype());
  Value* indices = SpreadIndex(b, b.AsVector(ids), rows, 0);
  if (how == "SUM") return Put(b, zeros, indices, rows, 0, "add");
  if (how == "MEAN") return PutMean(b, zeros, indices, rows, 0, false, true);
  return Put(b, Put(b, zeros, indices, rows, 0, "none"), indices, rows, 0, how == "MAX" ? "max" : "min");
}

// The ids are sorted.
Values SegmentPool(const Op& op, Builder& b) {
  Value* ids = b.AsVector(op.Input("segment_ids"));
  Value* groups = b.Add(b.Cast(b.Gather(ids, b.Ints({-1})), DType::kInt64), 1);
  return PoolGroups(op, b, "pooltype", op.Input("x"), ids, groups);
}

Value* Message(const Op& op, Builder& b, Value* x, Value* y) {
  // The first axis is the edge's, and the others broadcast.
  if (x->rank() < y->rank()) std::swap(x, y);
  y = b.Unsqueeze(y, Indices(1, 1 + x->rank() - y->rank()));
  return op.Choice("message_op", {"ADD", "MUL"}) == "ADD" ? b.Add(x, y) : b.Mul(x, y);
}

Values JoinEnds(const Op& op, Builder& b) {
  return Message(op, b, b.Gather(op.Input("x"), op.Vector("src_index")),
                 b.Gather(op.Input("y"), op.Vector("dst_index")));
}

// Each edge of a graph carries its source's row to its target, with its own row of `y` if there is one.
Values SendAlongEdges(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* asked = op.Vector("out_size");
  Value* messages = b.Gather(x, b.AsVector(op.Input("src_index")));
  if (op.IsTensor("y")) messages = Message(op, b, messages, op.Input("y"));
  return PoolGroups(op, b, "reduce_op", messages, op.Input("dst_index"),
                    b.Where(b.Greater(asked, 0), asked, b.Length(x, 0)));
}

// One row of coordinates for each place. A mask stands for the coordinates of its true elements.
Value* Coordinates(Builder& b, const Values& indices) {
  Values columns;
  for (Value* index : indices) {
    if (index->dtype() != DType::kBool) {
      columns.push_back(b.Cast(index, DType::kInt64));
      continue;
    }
    Value* found = b.Emit("NonZero", {index});
    if (indices.size() == 1) return b.Transpose(found, {1, 0});
    for (int64_t axis = 0; axis < index->rank(); ++axis) columns.push_back(b.Gather(found, b.Int(axis)));
  }
  return Stacked(b, Broadcast(b, columns), -1);
}

Values IndexPut(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* value = op.Input("value");
  const Values indices = op.Inputs("indices");
  const bool accumulates = op.Bool("accumulate");
  if (value->fixed_size() == 1) value = b.AsScalar(value);
  // If each place that a mask selects gets the same value, no shape depends on the data.
  if (Value* mask = indices.at(0);
      indices.size() == 1 && mask->dtype() == DType::kBool && mask->rank() + value->rank() <= x->rank()) {
    return b.Where(b.Unsqueeze(mask, Indices(mask->rank(), x->rank())), accumulates ? b.Add(x, value) : value,
                   x);
  }
  Value* places = Coordinates(b, indices);
  Value* shape = b.Concat({b.ShapeOf(places, 0, -1), b.ShapeOf(x, places->FixedDim(-1), kToEnd)});
  Value* updates = b.Expand(WithRank(b, value, shape->FixedDim(0)), shape);
  return b.Emit("ScatterND", {x, places, updates},
                accumulates ? Attributes{{"reduction", "add"}} : Attributes());
}

Values IndexPutGradient(const Op& op, Builder& b) {
  op.Ignore({"x"});  // It has the shape of its gradient.
  Value* g = op.Input("out_grad");
  Value* places = Coordinates(b, op.Inputs("indices"));
  Value* taken = b.Emit("GatherND", {g, places});
  return {op.Bool("accumulate") ? g : b.Emit("ScatterND", {g, places, ZerosLike(b, taken)}),
          SummedLike(b, taken, op.Input("value"))};
}

Values MaskedFill(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Where(op.Input("mask"), b.Cast(op.Input("value"), x->dtype()), x);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"index_add", IndexAdd},
    {"index_put", IndexPut},
    {"index_put_grad", IndexPutGradient},
    {"masked_fill", MaskedFill},
    {"put_along_axis", PutAlongAxis},
    {"scatter", Scatter},
    {"scatter_nd_add", ScatterNdAdd},
    {"segment_pool", SegmentPool},
    {"send_u_recv", SendAlongEdges},
    {"send_ue_recv", SendAlongEdges},
    {"send_uv", JoinEnds},
});

}  // namespace

Lowerings ScatteringLowerings() { return kLowerings; }

}  // namespace p2o
