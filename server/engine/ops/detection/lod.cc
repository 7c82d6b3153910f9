#include "engine/ops/detection/families.h"
#include "engine/ops/detection/ragged.h"

// The operators that only use or set LoD. paddle/legacy/lod.cc has made it explicit for them.

namespace p2o {
namespace {

// Repeats each row of x once for each row of y's matching sequence. If y is one sequence, so is x.
Values SequenceExpand(const Op& op, Builder& b) {
  op.Ignore({"ref_level"});  // There is only one level.
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  if (op.IsTensor("counts")) return b.Gather(x, ImageOfEachRow(b, op.Vector("counts"), y));
  return b.Emit("Tile", {x, b.Concat({b.Length(y, 0), b.Ints(std::vector<int64_t>(x->Axis(-1), 1))})});
}

// The second result is the new counts, where the operator gives them as offsets.
Values LodReset(const Op& op, Builder& b) {
  op.Ignore({"append", "y", "target_lod"});  // They do not change the elements.
  if (!op.IsResultUsed(1)) return op.Input("x");
  Value* offsets = op.Vector(op.IsTensor("y") ? "y" : "target_lod");
  Value* ends = b.Slice(offsets, {0}, {1}, {kToEnd});
  return {op.Input("x"), b.Sub(ends, b.Slice(offsets, {0}, {0}, {-1}))};
}

Values RefuseLod(const Op& /*op*/, Builder& /*b*/) {
  throw Unsupported("it depends on LoD that arises inside the graph, and may hold several sequences");
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"legacy.unsupported_lod", RefuseLod},
    {"lod_reset", LodReset},
    {"sequence_expand", SequenceExpand},
});

}  // namespace

Lowerings LodLowerings() { return kLowerings; }

}  // namespace p2o
