#include "engine/passes/pattern.h"

#include <gtest/gtest.h>

#include "engine/graph/verify.h"

namespace p2o {
namespace {

class PatternTest : public ::testing::Test {
 protected:
  Value* Input() { return model.graph().inputs.emplace_back(model.NewValue({DType::kFloat32, Shape{4}})); }

  // The operators that are left, in order.
  std::string Fused(const Values& outputs, const Fusion& fusion) {
    model.graph().end().SetInputs(outputs);
    Fuse(model, {fusion});
    Verify(model.graph(), "fusing");
    std::string ops;
    ForEachNode(model.graph(), [&](const Node& node) { ops += (ops.empty() ? "" : " ") + node.op; });
    return ops;
  }

  // Makes Tanh(x) of every match.
  Fusion ToTanh(const Pattern& pattern) {
    return {pattern, [this](const Match& m) -> Patch {
              return [&](Builder& builder) { return builder.Emit("Tanh", {m[x]}); };
            }};
  }

  Model model;
  Builder b{model};
  Value* first = Input();
  Value* second = Input();
  Pattern x;
};

TEST_F(PatternTest, APartStandsForOneValue) {
  EXPECT_EQ(Fused({b.Mul(first, b.Neg(first)), b.Mul(first, b.Neg(second))}, ToTanh(x * -x)), "Tanh Neg Mul");
}

TEST_F(PatternTest, OnlySumsAndProductsCommute) {
  EXPECT_EQ(Fused({b.Add(2, first), b.Mul(2, first), b.Sub(2, first), b.Div(2, first)},
                  ToTanh((x + 2) | (x * 2) | (x - 2) | (x / 2))),
            "Tanh Tanh Sub Div");
}

TEST_F(PatternTest, ALaterPartRevisesAnEarlierChoice) {
  EXPECT_EQ(Fused(b.Sub(b.Add(first, second), second), ToTanh((x + Pattern()) - x)), "Tanh");
  EXPECT_EQ(model.graph().nodes().front().input(0), second);
}

TEST_F(PatternTest, ASoleValueHasNoOtherUse) {
  Value* shared = b.Neg(first);
  EXPECT_EQ(Fused({b.Add(shared, 2), shared, b.Add(b.Neg(second), 2)}, ToTanh((-x).Sole() + 2)),
            "Neg Add Tanh");
}

TEST_F(PatternTest, ARuleThatDeclinesSeesEachWayToMatch) {
  const Pattern negated = -x;
  std::vector<std::pair<Value*, bool>> seen;
  Value* negative = b.Neg(first);
  const auto decline = [&](const Match& m) {
    seen.emplace_back(m[x], m[negated] != nullptr);
    return Patch();
  };
  EXPECT_EQ(Fused(b.Add(negative, second), {(negated | x) + Pattern(), decline}), "Neg Add");
  EXPECT_EQ(seen, (decltype(seen){{first, true}, {negative, false}, {second, false}}));
}

TEST_F(PatternTest, ANodeOfAnotherDomainIsNoMatch) {
  EXPECT_EQ(Fused(b.EmitForeign("custom", "Neg", {first}, {}, {first->type}), ToTanh(-x)), "Neg");
}

}  // namespace
}  // namespace p2o
