#include "engine/ops/language/families.h"
#include "engine/ops/language/float8.h"
#include "engine/ops/language/packed_sequences.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/network/widening.h"
#include "engine/ops/reshaping.h"

// Routing in a mixture of experts.

namespace p2o {
namespace {

// [numbers, kinds], as int64.
Value* OneHot(Builder& b, Value* numbers, const Operand& kinds) {
  return b.Cast(b.Equal(b.Unsqueeze(b.AsVector(numbers), {1}), b.Iota(kinds)), DType::kInt64);
}

Value* Sum(Builder& b, Value* x, int64_t axis) { return b.Reduce("ReduceSum", x, {axis}, false); }

Value* RunningSums(Builder& b, Value* x) { return b.Emit("CumSum", {x, b.Int(0)}); }

// Each token chooses k experts, and each expert takes `capacity` tokens. With padding each expert has that
// many rows, and serves all first choices first. Without, it serves the tokens in order.
Values Dispatch(const Op& op, Builder& b) {
  Value* x = InputOfRank(op, "x", 2);
  Value* gates = InputOfRank(op, "gate_logits", 2);
  const int64_t k = op.Int("k");
  const int64_t capacity = op.Int("capacity");
  const bool is_padded = op.Bool("use_pad", true);
  if (k <= 0 || capacity < 0) throw MalformedGraph("its k or its capacity is too small");
  Value* experts = b.Length(gates, 1);
  Value* choices =
      b.EmitMany("TopK", {Biased(b, gates, op.OptionalInput("corr_bias")), b.Ints({k})}, {}, 2)[1];
  const auto in_turn = [&](Value* matrix) { return is_padded ? b.Transpose(matrix, {1, 0}) : matrix; };
  Value* queue = in_turn(choices);
  Value* is_chosen = OneHot(b, queue, experts);
  Value* places =
      b.Reshape(b.Sub(Sum(b, b.Mul(RunningSums(b, is_chosen), is_chosen), 1), 1), b.ShapeOf(queue));
  places = in_turn(places);
  Value* counts = Sum(b, is_chosen, 0);
  Value* ends = RunningSums(b, counts);
  Value* rows = b.Add(is_padded ? b.Mul(choices, capacity) : b.Gather(b.Sub(ends, counts), choices), places);
  Value* is_taken = b.Less(places, capacity);

  // One more row takes the tokens that are turned away.
  Value* row_count = is_padded ? b.Mul(experts, capacity) : b.Mul(b.Length(x, 0), k);
  Value* zeros = b.Full(b.Concat({b.Add(row_count, 1), b.Length(x, 1)}), 0, x->dtype());
  Value* copies = b.Expand(b.Unsqueeze(x, {1}), {k, 1});
  Value* y = b.Emit("ScatterND", {zeros, b.Unsqueeze(b.Where(is_taken, rows, row_count), {2}), copies});
  return {b.Slice(y, {0}, {0}, {-1}),
          b.Where(is_taken, b.Emit("GatherElements", {gates, choices}, {{"axis", 1}}), 0),
          b.Cast(b.Transpose(b.Where(is_taken, rows, 0), {1, 0}), DType::kInt32), ends,
          b.Cast(choices, DType::kInt32)};
}

// The rows come as [a device's experts, devices, capacity, features].
Values DispatchToDevices(const Op& op, Builder& b) {
  const int64_t devices = op.Int("world_size");
  if (devices <= 0) throw MalformedGraph("its world_size is not positive");
  Values results = Dispatch(op, b);
  Value* shape = b.Concat({b.Ints({devices, -1, op.Int("capacity")}), b.Length(results[0], 1)});
  results[0] = b.Transpose(b.Reshape(results[0], shape), {1, 0, 2, 3});
  return results;
}

Values DispatchAsFloat8(const Op& op, Builder& b) {
  const Values routed = Dispatch(op, b);
  Values results = QuantizedToFloat8(b, routed[0], {.has_power_of_two_scales = op.Bool("use_pow2_scale")});
  results.append_range(std::span(routed).subspan(1));
  return results;
}

Values Combine(const Op& op, Builder& b) {
  Value* x = Widened(b, InputOfRank(op, "x", 2));
  Value* weights = b.Cast(InputOfRank(op, "combine_weights", 2), x->dtype());
  Value* rows = b.Gather(x, b.Reshape(op.Input("scatter_index"), b.ShapeOf(weights)));
  return b.Cast(Sum(b, b.Mul(rows, b.Unsqueeze(weights, {2})), 1), op.Input("x")->dtype());
}

// Each device has the experts of two modalities, one after the other.
Values ExpandModality(const Op& op, Builder& b) {
  Value* given = InputOfRank(op, "expert_id", 2);
  const int64_t group_size = op.Int("group_size");
  const int64_t count = op.Int("num_expert_per_modality");
  const int64_t modality = op.Int("modality_offset");
  Value* ids = b.Cast(given, DType::kInt64);
  if (op.Bool("is_group_expert")) ids = b.Add(ids, b.Mul(b.Iota(b.Length(ids, 1)), group_size));
  if (count > 0) ids = b.Add(ids, b.Mul(b.Add(b.Div(ids, count), modality), count));
  return b.Cast(ids, given->dtype());
}

// For each token, in the experts' order: its expert's device, and the expert's number there.
Values SourcesOfTokens(const Op& op, Builder& b) {
  const int64_t local = op.Int("num_local_experts");
  if (local <= 0) throw MalformedGraph("its num_local_experts is not positive");
  Value* tokens = b.Iota(Sum(b, op.Vector("expert_num_global"), 0));
  Value* experts = BoundsPassed(b, RunningSums(b, op.Vector("expert_num_global_tensor")), tokens);
  Value* devices = b.Div(experts, local);
  return {b.Cast(devices, DType::kInt32), b.Cast(b.Sub(experts, b.Mul(devices, local)), DType::kInt32)};
}

// Its dtype is a number of phi::DataType.
Values CountIntegers(const Op& op, Builder& b) {
  constexpr int64_t kInt32 = 7;
  constexpr int64_t kInt64 = 9;
  const int64_t code = op.Int("dtype");
  if (code != kInt32 && code != kInt64) throw Unsupported("its counts must be int32 or int64");
  Value* low = op.Scalar("low", DType::kInt64);
  Value* bins = b.Sub(b.Cast(op.Input("x"), DType::kInt64), low);
  Value* counts = Sum(b, OneHot(b, bins, b.Sub(op.Scalar("high", DType::kInt64), low)), 0);
  return b.Cast(counts, code == kInt32 ? DType::kInt32 : DType::kInt64);
}

// The loss that balances the experts, the number of tokens, and each expert's share of them.
Values BalancingLoss(const Op& op, Builder& b) {
  const DType dtype = op.Input("gate_prob")->dtype();
  Value* gates = Widened(b, InputOfRank(op, "gate_prob", 2));
  const auto real = [&](Value* x) { return b.Cast(b.AsScalar(x), gates->dtype()); };
  const auto total = [&](std::string_view name) {
    return op.IsTensor(name) ? Sum(b, b.AsVector(b.Cast(op.Input(name), gates->dtype())), 0) : nullptr;
  };
  const int64_t experts = op.Int("num_experts");
  const double least = op.Float("clip_min");
  Value* present = total("tokens_mask");
  Value* dispatched = total("dispatch_tokens_mask");
  Value* tokens = dispatched ? dispatched : present;
  if (!tokens) tokens = b.Div(real(b.Mul(b.Length(gates, 0), b.Length(gates, 1))), experts);
  tokens = b.Max(tokens, least);
  Value* counts = b.Cast(op.Input("dispatch_mask"), gates->dtype());
  Value* shares = b.Div(counts->rank() == 2 ? Sum(b, counts, 0) : counts, tokens);
  Value* loss = b.Mul(Sum(b, b.Mul(b.Div(Sum(b, gates, 0), tokens), shares), 0), experts);
  if (const int64_t k = op.Int("moe_k"); op.Bool("use_group")) loss = b.Div(loss, k);
  if (present && dispatched) {
    Value* are_same = b.AsScalar(b.Equal(b.Length(gates, 0), b.Length(op.Input("dispatch_tokens_mask"), 0)));
    loss = b.Where(are_same, loss, b.Mul(loss, b.Div(dispatched, b.Max(present, least))));
  }
  return {b.Cast(loss, dtype), b.Cast(tokens, dtype), b.Cast(shares, dtype)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"build_src_rank_and_local_expert_id", SourcesOfTokens},
    {"cal_aux_loss", BalancingLoss},
    {"expand_modality_expert_id", ExpandModality},
    {"int_bincount", CountIntegers},
    {"moe_combine", Combine},
    {"moe_gate_dispatch", Dispatch},
    {"moe_gate_dispatch_and_quant", DispatchAsFloat8},
    {"moe_gate_dispatch_permute", DispatchToDevices},
});

}  // namespace

Lowerings ExpertLowerings() { return kLowerings; }

}  // namespace p2o
