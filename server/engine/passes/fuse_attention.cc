#include <limits>

#include "engine/passes/rewriting.h"
#include "engine/passes/unwinding.h"

// Finds softmax(scale * q @ k^T + mask) @ v, on tensors of [batch, heads, tokens, width].

namespace p2o {
namespace {

// Only float32: the float16 kernels that exist for CPUs are slower than the formula.
bool IsHeads(const Value* x) {
  return x->dtype() == DType::kFloat32 && x->type.shape && x->rank() == 4 && x->dim(1).is_number() &&
         !std::ranges::contains(x->shape(), Dim(0));
}

bool IsOverKeys(const Value* weights) {
  const Node* softmax = ProducerOf(weights, "Softmax");
  return softmax && IsHeads(weights) && weights->Axis(softmax->Int("axis", -1)) == 3;
}

bool IsModestScale(const Value* x) { return x->AsReal() > 1e-6 && x->AsReal() < 1e6; }

// To put such a number in a score's place is the same as to add it.
bool DrownsScores(const Value* x) { return x->AsReal() < -1e30; }

// The number that fills `x`, if one does.
std::optional<double> FillOf(const Value* x) {
  if (const Node* full = ProducerOf(x, "ConstantOfShape"); full && full->Find<Tensor>("value"))
    return full->Find<Tensor>("value")->Reals().front();
  const std::vector<double> numbers = x->AsReals().value_or(std::vector<double>());
  if (numbers.empty() || std::ranges::count(numbers, numbers.front()) != std::ssize(numbers))
    return std::nullopt;
  return numbers.front();
}

// Paddle makes its causal mask in the likeness of the scores.
bool LendsShape(const Use& use) {
  const std::span<const Use> readers =
      use.node->Is("Shape") ? use.node->output()->uses() : std::span<const Use>();
  return readers.size() == 1 && readers.front().node->Is("ConstantOfShape");
}

bool HasOneReader(const Value* scores) {
  const std::span<const Use> uses = scores->uses();
  return uses.size() == 1 || (uses.size() == 2 && LendsShape(uses[0]) != LendsShape(uses[1]));
}

Dim HeadsOf(const Value* mask) { return mask->rank() < 3 ? 1 : mask->dim(-3); }

// Such a mask is a second score, as large as the first. Attention would take one more copy of it.
bool IsComputedForEachHead(const Value* mask) {
  return HeadsOf(mask).is_number() && HeadsOf(mask) != 1 && mask->producer() && mask->uses().size() == 1;
}

// Attention may give zeros for a row that has only the lowest float, where a softmax weighs all keys alike.
// This moves each number by at most its last bit.
Value* AboveLowest(Builder& b, Value* mask) {
  const std::optional<std::vector<double>> numbers = mask->AsReals();
  if (numbers && !std::ranges::contains(*numbers, std::numeric_limits<float>::lowest())) return mask;
  return b.Mul(mask, 1 - 0x1p-24);
}

// A cache has a batch of its own symbol, which must be that of what is appended to it.
Value* BatchSource(Value* x) {
  const Node* cache = ProducerOf(x, "Concat");
  const bool appends = cache && x->Axis(cache->Int("axis", 0)) != 0 && cache->inputs().back()->type.shape;
  return appends && !x->dim(0).is_number() ? cache->inputs().back() : x;
}

struct Operands {
  Value* q;
  Value* k;
  Value* v;
  Value* mask;  // May be null.
};

// MatMul and Add broadcast, but Attention takes one batch, and a mask with a place for each query and key.
void Broadcast(Builder& b, Operands& x, int64_t token_axis) {
  for (Value* other : {x.k, x.v}) x.q = Stretched(b, x.q, BatchSource(other), {{0, 0}});
  if (x.mask) {
    std::map<int64_t, int64_t> axes;
    if (x.mask->rank() == 4) axes[0] = 0;
    if (x.mask->rank() >= 2) axes[token_axis] = -2;
    x.q = Stretched(b, x.q, x.mask, axes);
    const bool is_whole =
        x.mask->rank() >= 2 && x.mask->dim(-2) == x.q->dim(token_axis) &&
        (x.mask->dim(-1) == x.k->dim(token_axis) || x.mask->dim(-1) == x.v->dim(token_axis));
    if (!is_whole)
      x.mask = b.Expand(x.mask, b.Concat({b.Length(x.q, token_axis), b.Length(x.v, token_axis)}));
  }
  for (Value** other : {&x.k, &x.v}) {
    if (BatchSource(*other)->dim(0) != x.q->dim(0)) *other = Stretched(b, *other, x.q, {{0, 0}});
  }
}

// The operands are [batch, tokens, heads, width] if `is_packed`. The result has the shape `shape`.
Value* EmitAttention(Builder& b, Operands x, double scale, bool is_packed, const Shape& shape) {
  Broadcast(b, x, is_packed ? 1 : 2);
  if (!is_packed) return WithShape(b.Emit("Attention", {x.q, x.k, x.v, x.mask}, {{"scale", scale}}), shape);
  const int64_t heads = shape[1].value();
  const int64_t width = shape[3].value();
  Value* y = b.Emit("Attention", {MergeHeads(b, x.q), MergeHeads(b, x.k), MergeHeads(b, x.v), x.mask},
                    {{"scale", scale}, {"q_num_heads", heads}, {"kv_num_heads", x.k->FixedDim(2)}});
  y = b.Reshape(WithShape(y, {shape[0], shape[2], heads * width}), {0, 0, heads, width});
  return b.Transpose(y, HeadsAndTokensSwapped());
}

}  // namespace

bool FuseAttention(Model& model) {
  const Pattern q = Pattern().Where(IsHeads);
  const Pattern k = Pattern().Where(IsHeads);  // Transposed.
  const Pattern v = Pattern().Where(IsHeads);
  const Pattern factor = Pattern().Where(IsModestScale);
  const Pattern divisor = Pattern().Where(IsModestScale);
  const Pattern fill = Pattern().Where(DrownsScores);
  const Pattern mask = Pattern().Where([](const Value* x) { return x->type.shape.has_value(); });
  const Pattern product = Call("MatMul", {q, k});
  const Pattern scores =
      (product | (product.Sole() * factor) | (product.Sole() / divisor)).Where(HasOneReader);
  const Pattern full = Pattern().Where([](const Value* x) { return FillOf(x).has_value(); });
  const Pattern diagonal;
  const Pattern causal = Call("Trilu", {full, diagonal});
  const Pattern kept = Call("Where", {mask, scores, fill});
  const Pattern masked =
      (scores | (scores + causal) | (scores + mask) | kept | Call("Where", {mask, fill, scores})).Sole();
  const Pattern weights = Call("Softmax", {masked}).Sole().Where(IsOverKeys);

  const auto attention = [&](const Match& m) -> Patch {
    const Value* result = m.result();
    if (!IsHeads(result) || m[q]->dim(1) != result->dim(1) || (m[mask] && IsComputedForEachHead(m[mask])))
      return {};
    if (!m[q]->dim(3).is_number() || m[q]->dim(3) != m[k]->dim(2) || !m[v]->dim(3).is_number()) return {};
    if (m[k]->dim(1) != m[v]->dim(1) || (m[k]->dim(3) == 1 && m[v]->dim(2) != 1)) return {};
    if (m[causal] ? !HaveSameType(m[causal], m[scores]) : m[scores]->uses().size() > 1) return {};
    const Graph& graph = result->producer()->graph();
    if (&m[scores]->producer()->graph() != &graph) return {};

    // Not every kernel takes a mask for each head beside fewer heads of keys.
    const bool may_group = !m[mask] || HeadsOf(m[mask]) == 1;
    const std::optional<int64_t> head_axis = may_group ? std::optional(1) : std::nullopt;
    Unwound queries = Unwind(m[q], graph);
    Unwound keys = Unwind(m[k], graph, head_axis).Transposed({0, 1, 3, 2});
    Unwound values = Unwind(m[v], graph, head_axis);
    const bool is_grouped = keys.repeats > 1 || m[k]->dim(1) != m[q]->dim(1);
    if (keys.repeats != values.repeats || (is_grouped && !may_group)) return {};

    // The kernel gains by the copies that it saves, and is no faster than two MatMuls where it saves none.
    const std::vector<int64_t> swap = HeadsAndTokensSwapped();
    const bool is_packed = keys.Transposed(swap).IsInOrder() || values.Transposed(swap).IsInOrder();
    if (!is_packed && keys.repeats == 1) return {};
    if (is_packed) {
      for (Unwound* operand : {&queries, &keys, &values}) *operand = operand->Transposed(swap);
    }
    double scale = queries.scale * keys.scale;
    if (m[factor]) scale *= *m[factor]->AsReal();
    if (m[divisor]) scale /= *m[divisor]->AsReal();
    if (scale < 1e-12 || scale > 1e12) return {};

    return [&, queries, keys, values, scale, is_packed](Builder& b) {
      Operands operands{queries.Emit(b), keys.Emit(b), b.Mul(values.Emit(b), values.scale), m[mask]};
      if (m[fill]) operands.mask = m[kept] ? b.Where(m[mask], 0, m[fill]) : b.Where(m[mask], m[fill], 0);
      if (m[causal]) {
        const int64_t token_axis = is_packed ? 1 : 2;
        Value* lengths = b.Concat({b.Length(operands.q, token_axis), b.Length(operands.k, token_axis)});
        operands.mask = b.Emit("Trilu", {b.Full(lengths, *FillOf(m[full]), DType::kFloat32), m[diagonal]},
                               m[causal]->producer()->attributes);
      }
      if (operands.mask) operands.mask = AboveLowest(b, operands.mask);
      return EmitAttention(b, operands, scale, is_packed, m.result()->shape());
    };
  };
  return Fuse(model, {{Call("MatMul", {weights, v}), attention}});
}

}  // namespace p2o
