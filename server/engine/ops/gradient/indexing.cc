// Gradients of the operators that read or write at indices.

#include "engine/ops/gradient/chain_rule.h"
#include "engine/ops/gradient/families.h"
#include "engine/ops/math/lines.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

enum class Picks : uint8_t { kOnce, kRepeatedly };

Value* Put(Builder& b, Value* x, Value* indices, Value* updates, int64_t axis, Picks picks) {
  Attributes attributes = {{"axis", x->Axis(axis)}};
  if (picks == Picks::kRepeatedly) attributes.emplace_back("reduction", std::string("add"));
  return b.Emit("ScatterElements", {x, indices, updates}, std::move(attributes));
}

// See paddle/gradients.h.
Values Positions(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return {ShapedLike(b, b.Add(b.Iota(b.Emit("Size", {x})), 1), x), b.Full(b.ShapeOf(x), 0, DType::kInt64)};
}

// Sends each element of g back to its position in `operand`. Position 0 takes what has none.
Value* SentBack(const Op& op, Builder& b, Value* operand, Picks picks) {
  Value* g = op.Input("out_grad");
  Value* zeros = b.Full(b.AsVector(b.Add(b.Emit("Size", {operand}), 1)), 0, g->dtype());
  Value* sums = Put(b, zeros, b.AsVector(op.Input("positions")), b.AsVector(g), 0, picks);
  return ShapedLike(b, b.Slice(sums, {0}, {1}, {kToEnd}), operand);
}

template <Picks How>
Values Selection(const Op& op, Builder& b) {
  return SentBack(op, b, op.Input("source"), op.Bool("overwrites", false) ? Picks::kOnce : How);
}

// PIR's operator for constant values does not know where they went, and passes all of g on.
Values SetValue(const Op& op, Builder& b) {
  Value* g = op.Input("out_grad");
  if (!op.IsTensor("positions")) return g;
  Value* values = op.OptionalInput("source");
  return {b.Where(b.Equal(op.Input("positions"), 0), g, 0),
          values ? SentBack(op, b, values, Picks::kRepeatedly) : nullptr};
}

// For an operator that tells where on its axis it found each result.
template <Picks How>
Values Found(const Op& op, Builder& b) {
  op.Ignore({"k", "largest", "sorted", "descending", "stable", "keepdim", "dtype"});  // The indices tell.
  Value* x = op.Input("x");
  const int64_t axis = op.Int("axis", -1);
  const auto with_axis = [&](Value* v) { return v->rank() < x->rank() ? b.Unsqueeze(v, {axis}) : v; };
  Value* g = with_axis(op.Input("out_grad"));
  Value* indices = with_axis(op.Input("indices"));
  return x->rank() == 0 ? g : Put(b, ZerosLike(b, x), indices, g, axis, How);
}

// One index for each element of `rows`, from one for each row.
Value* ForEachElement(Builder& b, Value* index, Value* rows) {
  return b.Expand(LaidAlong(b, index, rows, 0), b.ShapeOf(rows));
}

// The rows that are named lose their old values, whether or not the updates overwrite each other.
Values Scatter(const Op& op, Builder& b) {
  op.Ignore({"overwrite"});
  Value* g = op.Input("out_grad");
  Value* index = b.AsVector(op.Input("index"));
  Value* rows = b.Gather(g, index);
  Value* updates = op.Input("updates");
  return {Put(b, g, ForEachElement(b, index, rows), ZerosLike(b, rows), 0, Picks::kOnce),
          WithRank(b, rows, updates->rank())};
}

Values ScatterNdAdd(const Op& op, Builder& b) {
  Value* g = op.Input("out_grad");
  Value* index = op.Input("index");
  Value* updates = op.Input("updates");
  if (index->dim(-1) == 0) return {g, b.Expand(g, b.ShapeOf(updates))};
  return {g, b.Emit("GatherND", {g, b.Cast(index, DType::kInt64)})};
}

Values IndexAdd(const Op& op, Builder& b) {
  op.Ignore({"add_value"});  // The sum is linear.
  Value* g = op.Input("out_grad");
  return {g, b.Gather(g, b.AsVector(op.Input("index")), op.Int("axis"))};
}

Values PutAlongAxis(const Op& op, Builder& b) {
  op.Ignore({"arr", "values", "out", "result"});  // Only the other reductions need them.
  const bool adds = op.Choice("reduce", {"assign", "add"}) == "add";
  if (!op.Bool("include_self", true)) throw Unsupported("include_self = false is not supported");
  Value* g = op.Input("out_grad");
  Value* indices = op.Input("indices");
  const int64_t axis = g->Axis(op.Int("axis"));
  const auto taken = [&](Value* x) { return b.Emit("GatherElements", {x, indices}, {{"axis", axis}}); };
  if (adds) return {g, taken(g)};
  // Of the values for one place, the last one stays.
  Value* turns = b.Expand(LaidAlong(b, b.Iota(b.Length(indices, axis)), indices, axis), b.ShapeOf(indices));
  Value* last = Put(b, b.Full(b.ShapeOf(g), -1, DType::kInt64), indices, turns, axis, Picks::kOnce);
  return {b.Where(b.Less(last, 0), g, 0), b.Where(b.Equal(taken(last), turns), taken(g), 0)};
}

// The gradient for `rows`, of which row i was pooled into group ids[i].
Value* Unpooled(const Op& op, Builder& b, std::string_view argument, Value* rows, Value* ids) {
  op.Ignore({"out"});  // Only an extreme needs it.
  const std::string_view how = op.Choice(argument, {"SUM", "MEAN", "MAX", "MIN"});
  Value* g = op.Input("out_grad");
  ids = b.AsVector(ids);
  Value* shares = b.Gather(g, ids);
  if (how == "SUM") return shares;
  if (how != "MEAN") return b.Where(b.Equal(rows, b.Gather(op.Input("out"), ids)), shares, 0);
  Value* counts = Put(b, b.Full(b.Length(g, 0), 0, g->dtype()), ids, b.Full(b.ShapeOf(ids), 1, g->dtype()), 0,
                      Picks::kRepeatedly);
  return b.Div(shares, LaidAlong(b, b.Gather(counts, ids), g, 0));
}

Values SegmentPool(const Op& op, Builder& b) {
  return Unpooled(op, b, "pooltype", op.Input("x"), op.Input("segment_ids"));
}

// The gradient for `nodes`, from that of the rows that the edges took from them.
Value* BackToNodes(Builder& b, Value* nodes, Value* index, Value* g) {
  return Put(b, ZerosLike(b, nodes), ForEachElement(b, index, g), g, 0, Picks::kRepeatedly);
}

// The sum or product of two rows for each edge. The axes after the first broadcast.
class Messages {
 public:
  Messages(const Op& op, Builder& b, Value* x, Value* y)
      : b_(b), x_(x), y_(y), adds_(op.Choice("message_op", {"ADD", "MUL"}) == "ADD") {}

  Value* Sent() const { return b_.Binary(adds_ ? "Add" : "Mul", Aligned(x_), Aligned(y_)); }
  Value* ForX(Value* g) const { return For(x_, y_, g); }
  Value* ForY(Value* g) const { return For(y_, x_, g); }

 private:
  Value* Aligned(Value* rows) const {
    return b_.Unsqueeze(rows, Indices(1, 1 + std::max(x_->rank(), y_->rank()) - rows->rank()));
  }

  Value* For(Value* rows, Value* other, Value* g) const {
    return ShapedLike(b_, SummedLike(b_, adds_ ? g : b_.Mul(g, Aligned(other)), Aligned(rows)), rows);
  }

  Builder& b_;
  Value* x_;
  Value* y_;
  bool adds_;
};

Values SendAlongEdges(const Op& op, Builder& b) {
  op.Ignore({"out_size"});  // It is the length of g.
  Value* x = op.Input("x");
  Value* sources = op.Vector("src_index");
  const auto unpooled = [&](Value* sent) {
    return Unpooled(op, b, "reduce_op", sent, op.Input("dst_index"));
  };
  if (!op.IsTensor("y")) return BackToNodes(b, x, sources, unpooled(b.Gather(x, sources)));
  const Messages messages(op, b, b.Gather(x, sources), op.Input("y"));
  Value* g = unpooled(messages.Sent());
  return {BackToNodes(b, x, sources, messages.ForX(g)), messages.ForY(g)};
}

Values JoinEnds(const Op& op, Builder& b) {
  Value* sources = op.Vector("src_index");
  Value* targets = op.Vector("dst_index");
  Value* g = op.Input("out_grad");
  const Messages messages(op, b, b.Gather(op.Input("x"), sources), b.Gather(op.Input("y"), targets));
  return {BackToNodes(b, op.Input("x"), sources, messages.ForX(g)),
          BackToNodes(b, op.Input("y"), targets, messages.ForY(g))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"argsort_grad", Found<Picks::kOnce>},
    {"cummax_grad", Found<Picks::kRepeatedly>},
    {"cummin_grad", Found<Picks::kRepeatedly>},
    {"diag_grad", Selection<Picks::kOnce>},
    {"diagonal_grad", Selection<Picks::kOnce>},
    {"embedding_grad", Selection<Picks::kRepeatedly>},
    {"gather_grad", Selection<Picks::kRepeatedly>},
    {"gather_nd_grad", Selection<Picks::kRepeatedly>},
    {"index_add_grad", IndexAdd},
    {"index_sample_grad", Selection<Picks::kRepeatedly>},
    {"index_select_grad", Selection<Picks::kRepeatedly>},
    {"internal.positions", Positions},
    {"kthvalue_grad", Found<Picks::kOnce>},
    {"masked_select_grad", Selection<Picks::kRepeatedly>},
    {"pad3d_grad", Selection<Picks::kRepeatedly>},
    {"put_along_axis_grad", PutAlongAxis},
    {"repeat_interleave_grad", Selection<Picks::kRepeatedly>},
    {"repeat_interleave_with_tensor_index_grad", Selection<Picks::kRepeatedly>},
    {"roll_grad", Selection<Picks::kOnce>},
    {"scatter_grad", Scatter},
    {"scatter_nd_add_grad", ScatterNdAdd},
    {"segment_pool_grad", SegmentPool},
    {"send_u_recv_grad", SendAlongEdges},
    {"send_ue_recv_grad", SendAlongEdges},
    {"send_uv_grad", JoinEnds},
    {"set_value_grad", SetValue},
    {"set_value_with_tensor_grad", SetValue},
    {"strided_slice_grad", Selection<Picks::kOnce>},
    {"take_along_axis_grad", Selection<Picks::kRepeatedly>},
    {"topk_grad", Found<Picks::kOnce>},
});

}  // namespace

Lowerings IndexingGradientLowerings() { return kLowerings; }

}  // namespace p2o
