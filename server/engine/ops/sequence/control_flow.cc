#include "engine/ops/sequence/families.h"

namespace p2o {
namespace {

Values If(const Op& op, Builder& b) {
  return b.If(op.Input("cond"), [&] { return op.LowerBlock(0, {}); }, [&] { return op.LowerBlock(1, {}); });
}

Values While(const Op& op, Builder& b) {
  Values initial = op.InputsOrNull("init");
  for (size_t i = 0; i < initial.size(); ++i) {
    if (!initial[i]) initial[i] = b.Filler(op.DeclaredType(i));
  }
  return b.Loop(nullptr, op.Input("cond"), initial, [&](Value* /*pass*/, const Values& carried) {
    const Values next = op.LowerBlock(0, carried);
    if (std::ranges::contains(next, nullptr))
      throw MalformedGraph("its body gives back a value that nothing produces");
    return LoopStep{.condition = next.front(), .carried = Values(next.begin() + 1, next.end())};
  });
}

// A branch may copy a variable that only the other branch writes.
Values Assign(const Op& op, Builder& /*b*/) { return op.InputsOrNull("x"); }

constexpr auto kLowerings = std::to_array<Lowering>({
    {"assign", Assign},
    {"if", If},
    {"while", While},
});

}  // namespace

Lowerings ControlFlowLowerings() { return kLowerings; }

}  // namespace p2o
