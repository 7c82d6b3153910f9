#include "engine/passes/simplify.h"

#include <gtest/gtest.h>

#include "engine/graph/builder.h"

namespace p2o {
namespace {

// A weight that fails the test if anything reads it.
class Untouchable final : public ByteSource {
 public:
  int64_t size() const override { return int64_t{4} << 20; }

 private:
  void ReadInRange(int64_t /*offset*/, std::span<std::byte> /*out*/) const override {
    ADD_FAILURE() << "a weight was read";
  }
};

class SimplifyTest : public ::testing::Test {
 protected:
  // The operators that are left, in order.
  std::string Simplified(const Values& outputs, bool optimize = true) {
    model.graph().end().SetInputs(outputs);
    Simplify(model, kDialectOpset, {.optimize = optimize, .verify = true});
    std::string ops;
    ForEachNode(model.graph(), [&](const Node& node) { ops += (ops.empty() ? "" : " ") + node.op; });
    return ops;
  }

  Model model;
  Builder b{model};
  Value* x = model.graph().inputs.emplace_back(model.NewValue({DType::kFloat32, Shape{1024, 1024}}));
  Value* weight = b.Constant(Tensor(DType::kFloat32, {1024, 1024}, std::make_shared<Untouchable>()));
};

TEST_F(SimplifyTest, OnlyDeadNodesGoWithoutOptimizing) {
  b.Emit("Relu", {b.Emit("Exp", {x})});
  EXPECT_EQ(Simplified(b.Add(b.Neg(x), b.Neg(x)), false), "Neg Neg Add");
}

TEST_F(SimplifyTest, DuplicatesMerge) { EXPECT_EQ(Simplified(b.Add(b.Neg(x), b.Neg(x))), "Neg Add"); }

TEST_F(SimplifyTest, RandomNodesAreNoDuplicates) {
  EXPECT_EQ(Simplified({b.Emit("RandomNormalLike", {x}), b.Emit("RandomNormalLike", {x})}),
            "RandomNormalLike RandomNormalLike");
}

TEST_F(SimplifyTest, BranchesDoNotShareNodes) {
  Value* flag = model.graph().inputs.emplace_back(model.NewValue({DType::kBool, Shape()}));
  EXPECT_EQ(Simplified(b.If(flag, [&] { return b.Neg(x); }, [&] { return b.Neg(x); })), "Neg Neg If");
}

TEST_F(SimplifyTest, WeightsAreRearrangedWithoutBeingRead) {
  Value* swapped = b.Concat({b.Slice(weight, {0}, {512}, {1024}), b.Slice(weight, {0}, {0}, {512})});
  EXPECT_EQ(Simplified(b.Add(x, b.Unsqueeze(swapped, {0}))), "Add");
}

TEST_F(SimplifyTest, ASharedWeightIsNotStoredTwice) {
  Value* sum = b.Add(x, weight);
  EXPECT_EQ(Simplified(b.Add(sum, b.Unsqueeze(weight, {0}))), "Add Unsqueeze Add");
}

}  // namespace
}  // namespace p2o
