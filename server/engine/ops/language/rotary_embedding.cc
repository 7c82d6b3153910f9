#include "engine/ops/language/rotary_embedding.h"

#include "engine/ops/language/families.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/network/widening.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Each pair (a, b) becomes (-b, a).
Value* QuarterTurned(Builder& b, Value* x, bool is_interleaved) {
  if (x->dim(-1).is_number() && x->dim(-1).value() % 2 != 0)
    throw MalformedGraph(Format("the columns of {} do not form pairs", ToString(x->type)));
  if (!is_interleaved) {
    const Values halves = b.SplitEvenly(x, -1, 2);
    return b.Concat({b.Neg(halves[1]), halves[0]}, -1);
  }
  const auto from = [&](int64_t first) { return b.Slice(x, {-1}, {first}, {kToEnd}, {2}); };
  return b.Reshape(Stacked(b, {b.Neg(from(1)), from(0)}, x->rank()),
                   b.Concat({b.Ints(std::vector<int64_t>(x->rank() - 1, 0)), b.Length(x, -1)}));
}

// [tokens, width]. Neighbouring columns share an angle.
Values DefaultTables(Builder& b, Value* tokens, Value* width, double base) {
  const auto real = [&](Value* x) { return b.Cast(x, DType::kFloat32); };
  Value* exponents = b.Div(real(b.Mul(b.Div(b.Iota(width), 2), 2)), real(width));
  Value* angles = b.Div(b.Unsqueeze(real(b.Iota(tokens)), {1}), b.Pow(base, exponents));
  return {b.Emit("Cos", {angles}), b.Emit("Sin", {angles})};
}

// The cosines and the sines, as [batch, tokens, 1, width] with a batch that may be 1.
Values TablesFor(const Op& op, Builder& b, Value* q, int64_t token_axis) {
  Value* tokens = b.Length(q, token_axis);
  const double base = op.Float("rotary_emb_base", 10000);
  const bool are_given = op.IsTensor("cos") && op.IsTensor("sin");
  op.Ignore({"cos", "sin"});  // One is of no use without the other.
  Values tables =
      are_given ? Values{op.Input("cos"), op.Input("sin")} : DefaultTables(b, tokens, b.Length(q, 3), base);
  Value* positions = are_given ? op.OptionalInput("position_ids") : nullptr;
  for (Value*& table : tables) {
    if (table->rank() == 4) table = b.Squeeze(table, {0, 2});
    if (table->rank() != 2) throw MalformedGraph("its sin and cos must have 2 or 4 axes");
    table = positions ? b.Gather(table, positions) : b.Unsqueeze(b.Slice(table, {0}, {0}, tokens), {0});
    table = b.Unsqueeze(table, {2});
    if (token_axis == 0) table = b.Transpose(table, {1, 0, 2, 3});
  }
  return tables;
}

// Paddle's "NeoX style" is the interleaved one. Columns beyond the tables' stay as they are.
Values RotaryEmbedding(const Op& op, Builder& b) {
  const bool is_interleaved = op.Bool("use_neox_rotary_style");
  const Values tables = TablesFor(op, b, InputOfRank(op, "q", 4), op.Bool("time_major", false) ? 0 : 1);
  Value* width = b.Length(tables[0], 3);
  const auto rotated = [&](std::string_view name) -> Value* {
    if (!op.IsTensor(name)) return nullptr;
    Value* x = InputOfRank(op, name, 4);
    if (x->dim(3) == tables[0]->dim(3)) return Rotated(b, x, tables[0], tables[1], is_interleaved);
    Value* front = Rotated(b, b.Slice(x, {3}, {0}, width), tables[0], tables[1], is_interleaved);
    return b.Concat({front, b.Slice(x, {3}, width, {kToEnd})}, 3);
  };
  return {rotated("q"), rotated("k"), rotated("v")};
}

// Turns the last columns. Their pairs come interleaved, and leave half a row apart.
Values PartialEmbedding(const Op& op, Builder& b) {
  Value* x = InputOfRank(op, "x", 4);
  const auto table = [&](std::string_view name) {
    return b.Slice(InputOfRank(op, name, 4), {1}, {0}, b.Length(x, 1));
  };
  Value* cos = table("cos");
  Value* first = b.Sub(b.Length(x, 3), b.Length(cos, 3));
  const auto from = [&](int64_t offset) { return b.Slice(x, {3}, b.Add(first, offset), {kToEnd}, {2}); };
  Value* back = Rotated(b, b.Concat({from(0), from(1)}, 3), cos, table("sin"), false);
  return b.Concat({b.Slice(x, {3}, {0}, first), back}, 3);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fused_partial_rope", PartialEmbedding},
    {"fused_rotary_position_embedding", RotaryEmbedding},
});

}  // namespace

Value* Rotated(Builder& b, Value* x, Value* cos, Value* sin, bool is_interleaved) {
  Value* wide = Widened(b, x);
  Value* along = b.Mul(wide, b.Cast(cos, wide->dtype()));
  Value* across = b.Mul(QuarterTurned(b, wide, is_interleaved), b.Cast(sin, wide->dtype()));
  return b.Cast(b.Add(along, across), x->dtype());
}

Lowerings RotaryEmbeddingLowerings() { return kLowerings; }

}  // namespace p2o
