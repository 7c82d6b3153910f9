#include "engine/ops/computed_axis.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// The padding index gives zeros, whatever its row of the table holds.
Value* LookUp(const Op& op, Builder& b, Value* ids) {
  // These concern gradients and parameter servers.
  op.Ignore({"sparse", "is_sparse", "remote_prefetch", "grad_inplace"});
  if (ids->dtype() != DType::kInt32) ids = b.Cast(ids, DType::kInt64);
  Value* rows = b.Gather(op.Input("weight"), ids);
  const int64_t padding = op.Int("padding_idx");
  return padding < 0 ? rows : b.Where(b.Unsqueeze(b.Equal(ids, padding), {-1}), 0, rows);
}

Values Embedding(const Op& op, Builder& b) { return LookUp(op, b, op.Input("x")); }

// The ids come with a last axis of 1.
Values EmbeddingOfColumn(const Op& op, Builder& b) { return LookUp(op, b, b.Squeeze(op.Input("x"), {-1})); }

Values IndexSelect(const Op& op, Builder& b) {
  return b.Gather(op.Input("x"), b.AsVector(op.Input("index")), op.Int("axis"));
}

// The index is a scalar, which drops the axis, a vector or a column.
Values Gather(const Op& op, Builder& b) {
  op.Ignore({"overwrite"});  // It concerns the gradient.
  Value* x = op.Input("x");
  Value* index = op.Input("index");
  if (index->rank() > 0) index = b.AsVector(index);
  const auto gather = [&](int64_t axis) -> Values { return b.Gather(x, index, axis); };
  Value* axis = op.Scalar("axis", DType::kInt64);
  if (axis->constant) return gather(op.Int("axis"));
  const std::vector<int64_t> known = index->AsInts().value_or(std::vector<int64_t>());
  const auto holds_index = [&](int64_t i) {
    return !x->dim(i).is_number() || known.empty() || std::ranges::max(known) < x->dim(i).value();
  };
  return OnComputedAxis(b, axis, x->rank(), holds_index, gather);
}

Values GatherNd(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* index = op.Input("index");
  // With no coordinates, each index selects everything.
  if (index->dim(-1) == 0) return b.Expand(x, b.Concat({b.ShapeOf(index, 0, -1), b.ShapeOf(x)}));
  return b.Emit("GatherND", {x, b.Cast(index, DType::kInt64)});
}

Values IndexSample(const Op& op, Builder& b) {
  return b.Emit("GatherElements", {op.Input("x"), op.Input("index")}, {{"axis", 1}});
}

Values TakeAlongAxis(const Op& op, Builder& b) {
  Value* x = op.Input("arr");
  return b.Emit("GatherElements", {x, op.Input("indices")}, {{"axis", x->Axis(op.Int("axis"))}});
}

Values Nonzero(const Op& op, Builder& b) {
  return b.Transpose(b.Emit("NonZero", {b.Cast(op.Input("condition"), DType::kBool)}), {1, 0});
}

Values MaskedSelect(const Op& op, Builder& b) {
  const Values both = Broadcast(b, {op.Input("x"), op.Input("mask")});
  return b.Gather(b.AsVector(both[0]), b.Squeeze(b.Emit("NonZero", {b.AsVector(both[1])}), {0}));
}

// Row i is that of the input which index[i] names.
Values Multiplex(const Op& op, Builder& b) {
  Value* choices = b.Cast(b.AsVector(op.Input("index")), DType::kInt64);
  Value* pairs = Stacked(b, {choices, b.Iota(b.ShapeOf(choices))}, 1);
  return b.Emit("GatherND", {Stacked(b, op.Inputs("inputs"), 0), pairs});
}

Values ShardIndex(const Op& op, Builder& b) {
  Value* x = op.Input("input");
  const int64_t indices = op.Int("index_num");
  const int64_t shards = op.Int("nshards");
  if (indices <= 0 || shards <= 0) throw MalformedGraph("index_num and nshards must be positive");
  const int64_t size = (indices - 1) / shards + 1;
  return b.Where(b.Equal(b.Div(x, size), op.Int("shard_id")), b.Binary("Mod", x, size),
                 op.Int("ignore_value"));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"embedding", Embedding},
    {"gather", Gather},
    {"gather_nd", GatherNd},
    {"index_sample", IndexSample},
    {"index_select", IndexSelect},
    {"legacy.lookup_table", EmbeddingOfColumn},
    {"masked_select", MaskedSelect},
    {"multiplex", Multiplex},
    {"nonzero", Nonzero},
    {"shard_index", ShardIndex},
    {"take_along_axis", TakeAlongAxis},
});

}  // namespace

Lowerings GatheringLowerings() { return kLowerings; }

}  // namespace p2o
