#include "engine/graph/slicing.h"
#include "engine/passes/equal_columns.h"
#include "engine/passes/rewriting.h"
#include "engine/passes/unwinding.h"

// Finds where pairs of columns (a, b) are turned into (a * cos - b * sin, b * cos + a * sin). The two lie
// half a row apart, or side by side.

namespace p2o {
namespace {

// Evenly spaced columns of a tensor.
struct Columns {
  Value* whole;
  IndexRange range;
};

bool IsAlongLastAxis(const Value* x) {
  if (!x->producer() || !x->type.shape) return false;
  const int64_t axis = x->producer()->Int("axis", 0);
  return axis == -1 || axis == x->rank() - 1;
}

Shape Leading(const Value* x, int64_t dropped) { return {x->shape().begin(), x->shape().end() - dropped}; }

// x.reshape([..., -1, 2])[..., i]
std::optional<Columns> OneOfEachPair(const Node& gather) {
  const Value* pairs = gather.input(0);
  const Node* reshape = ProducerOf(pairs, "Reshape");
  const std::optional<double> index = gather.input(1)->AsReal();
  if (!reshape || !index || pairs->rank() != gather.output()->rank() + 1) return std::nullopt;
  Value* whole = reshape->input(0);
  const int64_t count = gather.output()->dim(-1).value();
  Shape expected = Leading(pairs, 2);
  expected.emplace_back(2 * count);
  if (pairs->Axis(gather.Int("axis", 0)) != pairs->rank() - 1 || pairs->dim(-1) != 2 ||
      whole->type.shape != expected)
    return std::nullopt;
  return Columns{whole, {NormalizeAxis(SaturatedInt(*index), 2), count, 2}};
}

std::optional<Columns> AsColumns(const Value* x) {
  const Node* node = x->producer();
  if (!node || !node->input(0) || !node->input(0)->type.shape || !x->type.shape || x->rank() == 0 ||
      !x->dim(-1).is_number())
    return std::nullopt;
  if (node->Is("Gather")) return OneOfEachPair(*node);
  if (node->Is("Split") && IsAlongLastAxis(x)) {
    int64_t first = 0;
    for (size_t i = 0; node->output(i) != x; ++i) {
      if (!node->output(i)->dim(-1).is_number()) return std::nullopt;
      first += node->output(i)->dim(-1).value();
    }
    return Columns{node->input(0), {first, x->dim(-1).value(), 1}};
  }
  const auto slices = node->Is("Slice") ? SlicedAxes(*node) : std::nullopt;
  if (!slices || slices->size() != 1 || slices->front().axis != x->rank() - 1) return std::nullopt;
  const std::optional<IndexRange> range = Resolve(slices->front(), node->input(0)->dim(-1));
  return range ? std::optional(Columns{node->input(0), *range}) : std::nullopt;
}

// The run of columns that the two halves share out.
std::optional<Columns> Paired(const Value* first, const Value* second, bool is_interleaved) {
  const std::optional<Columns> a = AsColumns(first);
  const std::optional<Columns> b = a ? AsColumns(second) : std::nullopt;
  if (!b || a->whole != b->whole || a->range.count != b->range.count || a->range.count == 0)
    return std::nullopt;
  const int64_t step = is_interleaved ? 2 : 1;
  const int64_t distance = is_interleaved ? 1 : a->range.count;
  if (a->range.step != step || b->range.step != step || b->range.first != a->range.first + distance)
    return std::nullopt;
  return Columns{a->whole, {a->range.first, 2 * a->range.count, 1}};
}

bool AreSame(const Value* x, const Columns& run) {
  if (x == run.whole) return x->dim(-1) == run.range.count;
  const std::optional<Columns> own = AsColumns(x);
  return own && own->whole == run.whole && own->range.first == run.range.first &&
         own->range.count == run.range.count && own->range.step == 1;
}

// What a new last axis was added to.
Value* Unstacked(Value* x) {
  const Node* node = x->producer();
  if (!node || !Has(*node, Trait::kReshapes) || !x->type.shape || x->rank() == 0 || x->dim(-1) != 1)
    return nullptr;
  return node->input(0)->type.shape == Leading(x, 1) ? node->input(0) : nullptr;
}

Pattern Joined(const Pattern& a, const Pattern& b) { return Call("Concat", {a, b}).Where(IsAlongLastAxis); }

Pattern Stacked(const Pattern& a, const Pattern& b) {
  return Joined(a.Behind(Unstacked), b.Behind(Unstacked));
}

struct Rotation {
  Columns x;
  Value* cos;
  Value* sin;
  bool is_interleaved;
  int64_t table_width;  // With one column for each pair, or for each of x's.

  // Of x at rank 4: an axis along which the angles are the same.
  std::optional<int64_t> HeadAxis() const {
    const int64_t rank = x.whole->rank();
    const bool is_real = x.whole->dtype() == DType::kFloat32 || x.whole->dtype() == DType::kFloat16;
    if (!is_real || rank < 3 || rank > 4 || std::ranges::contains(x.whole->shape(), Dim(0)))
      return std::nullopt;
    for (const Value* table : {cos, sin}) {
      if (!table->type.shape || table->rank() == 0 || table->rank() > rank || table->dim(-1) != table_width)
        return std::nullopt;
    }
    const auto is_shared = [&](int64_t axis) {
      return (cos->rank() < -axis || cos->dim(axis) == 1) && (sin->rank() < -axis || sin->dim(axis) == 1);
    };
    const Dim inner = x.whole->dim(-2);
    if (is_shared(-2) && inner.is_number() && inner.value() > (is_shared(-3) ? 1 : 0)) return 2;
    if (is_shared(-3)) return 1;
    return rank == 3 ? std::optional(0) : std::nullopt;  // A batch of one head each.
  }

  // As [batch, tokens, pairs], though each length but the last may be 1.
  Value* Table(Builder& b, Value* table, int64_t head_axis) const {
    const int64_t pairs = x.range.count / 2;
    table = b.Squeeze(b.Unsqueeze(table, Indices(0, 4 - table->rank())), {head_axis});
    if (table_width == pairs) return table;
    return b.Slice(table, {-1}, {0}, {is_interleaved ? 2 * pairs : pairs}, {is_interleaved ? 2 : 1});
  }

  // The result has the rank of x.
  Value* Emit(Builder& b, int64_t head_axis, const Graph& graph) const {
    const std::vector<int64_t> added =
        x.whole->rank() == 4 ? std::vector<int64_t>() : std::vector<int64_t>{head_axis == 0 ? 1 : 0};
    Value* heads = x.whole;
    if (heads->dim(-1) != x.range.count)
      heads = b.Slice(heads, {-1}, {x.range.first}, {x.range.first + x.range.count});
    heads = b.Unsqueeze(heads, added);
    // To rotate before the heads are transposed lets Attention do without that too.
    const Unwound packed = Unwind(heads, graph).Transposed(HeadsAndTokensSwapped());
    const bool repacks =
        head_axis == 1 && packed.IsInOrder() && packed.scale == 1 && heads->dim(1).is_number();
    if (repacks) heads = packed.Emit(b);
    const bool is_packed = repacks || head_axis == 2;
    const int64_t token_axis = is_packed ? 1 : 2;

    Values inputs = {nullptr, Table(b, cos, head_axis), Table(b, sin, head_axis)};
    for (Value* table : {inputs[1], inputs[2]}) heads = Stretched(b, heads, table, {{0, 0}, {token_axis, 1}});
    for (Value*& table : std::span(inputs).subspan(1)) {
      if (table->dim(0) != heads->dim(0) || table->dim(1) != heads->dim(token_axis))
        table = b.Expand(table, b.Concat({b.Length(heads, 0), b.Length(heads, token_axis), b.Ints({1})}));
    }
    inputs[0] = is_packed ? MergeHeads(b, heads) : heads;
    Attributes attributes = {{"interleaved", is_interleaved}};
    if (is_packed) attributes.emplace_back("num_heads", heads->FixedDim(2));
    Value* y = b.Emit("RotaryEmbedding", inputs, attributes);
    if (is_packed) y = b.Reshape(y, {0, 0, heads->FixedDim(2), x.range.count});
    return b.Squeeze(repacks ? b.Transpose(y, HeadsAndTokensSwapped()) : y, added);
  }
};

// True if both columns of each pair get the same number.
bool HasOneAnglePerPair(const Value* table, bool is_interleaved, EqualColumns& columns) {
  const std::optional<EqualColumns::Ids> ids = columns.Of(table);
  const size_t pairs = ids ? ids->size() / 2 : 0;
  for (size_t i = 0; i < pairs; ++i) {
    if (is_interleaved ? (*ids)[2 * i] != (*ids)[2 * i + 1] : (*ids)[i] != (*ids)[pairs + i]) return false;
  }
  return pairs > 0;
}

}  // namespace

bool FuseRotaryEmbedding(Model& model) {
  const Pattern x;
  const Pattern first;
  const Pattern second;
  const Pattern cos;
  const Pattern sin;
  EqualColumns columns(model.stop());

  const Pattern interleaved = Call("Reshape", {Stacked(-second, first), Pattern()});
  const Pattern turned = Joined(-second, first) | interleaved;
  const auto by_whole_rows = [&](const Match& m) -> Patch {
    const bool is_interleaved = m[interleaved] != nullptr;
    const std::optional<Columns> run = Paired(m[first], m[second], is_interleaved);
    if (!run || !AreSame(m[x], *run) || !HaveSameType(m[turned], m[x])) return {};
    const Rotation rotation{
        {m[x], {0, run->range.count, 1}}, m[cos], m[sin], is_interleaved, run->range.count};
    const std::optional<int64_t> head_axis = rotation.HeadAxis();
    if (!head_axis || !HasOneAnglePerPair(m[cos], is_interleaved, columns) ||
        !HasOneAnglePerPair(m[sin], is_interleaved, columns))
      return {};
    return [&, rotation, head_axis](Builder& b) {
      return WithShape(rotation.Emit(b, *head_axis, m.result()->producer()->graph()), m.result()->shape());
    };
  };

  const Pattern new_first = (first * cos - second * sin).Sole();
  const Pattern new_second = (second * cos + first * sin).Sole();
  const Pattern stacked = Stacked(new_first, new_second);
  const auto by_halves = [&](const Match& m) -> Patch {
    const std::optional<Columns> run = Paired(m[first], m[second], m[stacked] != nullptr);
    if (!run) return {};
    const Rotation rotation{*run, m[cos], m[sin], m[stacked] != nullptr, run->range.count / 2};
    const std::optional<int64_t> head_axis = rotation.HeadAxis();
    if (!head_axis) return {};
    return [&, rotation, head_axis](Builder& b) {
      Value* y = rotation.Emit(b, *head_axis, m.result()->producer()->graph());
      std::vector<int64_t> pairs(y->rank() - 1, 0);
      pairs.append_range(std::vector<int64_t>{rotation.table_width, 2});
      return WithShape(rotation.is_interleaved ? b.Reshape(y, pairs) : y, m.result()->shape());
    };
  };
  return Fuse(model, {{(x * cos).Sole() + (turned * sin).Sole(), by_whole_rows},
                      {Joined(new_first, new_second) | stacked, by_halves}});
}

}  // namespace p2o
