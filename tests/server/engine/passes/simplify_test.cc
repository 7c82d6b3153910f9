#include "engine/passes/simplify.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "engine/graph/builder.h"
#include "engine/graph/lazy_floats.h"
#include "engine/passes/computation.h"

namespace p2o {
namespace {

// A weight that fails the test if anything reads more of it than a glance at its start.
class Untouchable final : public ByteSource {
 public:
  int64_t size() const override { return int64_t{4} << 20; }

 private:
  void ReadInRange(int64_t /*offset*/, std::span<std::byte> out) const override {
    EXPECT_LE(out.size(), 256) << "a weight was read";
    std::ranges::fill(out, std::byte{1});
  }
};

class SimplifyTest : public ::testing::Test {
 protected:
  // The operators that are left, in order.
  std::string Simplified(const Values& outputs, bool optimize = true) {
    model.graph().end().SetInputs(outputs);
    Optimize(model, {.optimize = optimize, .verify = true});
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

TEST_F(SimplifyTest, SiblingsThatDifferInAnAttributeHashApart) {
  std::set<size_t> hashes;
  for (int i = 0; i < 100; ++i) {
    for (const Value* sibling :
         {b.Emit("LeakyRelu", {x}, {{"alpha", i / 128.0}}), b.Full(b.ShapeOf(x), i, DType::kFloat32)})
      hashes.insert(SameComputation()(sibling->producer()));
  }
  EXPECT_EQ(hashes.size(), 200);
}

TEST_F(SimplifyTest, AnAttributeThatIsNanEqualsItself) {
  const auto sibling = [&](double alpha) { return b.Emit("LeakyRelu", {x}, {{"alpha", alpha}}); };
  EXPECT_EQ(Simplified({sibling(NAN), sibling(NAN), sibling(1)}), "LeakyRelu LeakyRelu");
}

TEST_F(SimplifyTest, AWeightIsNotRepeatedWithoutBound) {
  Value* row = b.Reals(std::vector<double>(1024, 7), DType::kFloat32);
  EXPECT_EQ(Simplified(b.Concat(Values(100, row))), "");
  EXPECT_EQ(Simplified(b.Concat(Values(10'000, row))), "Concat");
}

TEST_F(SimplifyTest, FoldsShareOneBudget) {
  Value* table = b.Reals(std::vector<double>(1 << 16, 7), DType::kFloat32);
  int64_t folded_bytes = 0;
  for (int i = 0; i < 200; ++i) folded_bytes += b.Reshape(table, {256, 256})->constant ? 1 << 18 : 0;
  EXPECT_EQ(folded_bytes, 32 << 20);
}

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

TEST_F(SimplifyTest, AChainOfScalesIsFoldedWithoutReadingTheWeight) {
  Value* y = b.Emit("MatMul", {x, weight});
  for (int i = 0; i < 2000; ++i) y = i % 2 ? b.Mul(y, 3) : b.Div(y, 3);
  EXPECT_EQ(Simplified(y), "MatMul");
}

TEST_F(SimplifyTest, ASharedWeightTakesNoScale) {
  EXPECT_EQ(Simplified({b.Mul(b.Emit("MatMul", {x, weight}), 2), b.Add(x, weight)}), "MatMul Mul Add");
}

TEST_F(SimplifyTest, OnlyEqualInitializersMerge) {
  const auto table = [&](double last) {
    std::vector<double> numbers(1024, 7);
    numbers.back() = last;
    return b.Add(x, b.Reals(numbers, DType::kFloat32));
  };
  Simplified({table(2), table(1), table(1)});
  const auto operand = [&](size_t output) { return model.graph().outputs()[output]->producer()->input(1); };
  EXPECT_EQ(operand(1), operand(2));
  EXPECT_NE(operand(0), operand(1));
}

TEST_F(SimplifyTest, ASqueezeOfAFreeAxisStays) {
  x->type.shape = model.symbols().FromDeclared(std::vector<int64_t>{-1, -1});
  EXPECT_EQ(Simplified(b.Unsqueeze(b.Squeeze(x, {0}), {1})), "Squeeze Unsqueeze");
}

TEST_F(SimplifyTest, AReshapeIsCheckedBesideAFreeLength) {
  x->type.shape = model.symbols().FromDeclared(std::vector<int64_t>{-1, 300});
  EXPECT_THROW(b.Reshape(x, {0, 192}), Error);
  EXPECT_THROW(b.Reshape(x, {0, 7, -1}), Error);
  EXPECT_NO_THROW(b.Reshape(x, {-1, 7}));
}

TEST(LazyFloats, GiveTheSameBytesInPiecesOfAnySize) {
  std::vector<double> numbers(6 * 1000 * 9);
  std::ranges::iota(numbers, 0);
  const Tensor large = Tensor::FromReals(DType::kFloat32, {6, 1000, 3, 3}, numbers);
  const Tensor small = Tensor::FromReals(DType::kFloat32, {6, 1000, 1, 3}, std::span(numbers).first(18000));
  const std::vector<double> by_output = {1, 2, 3, 4, 5, 6};
  const std::vector<double> by_column = {1, -1, 2};
  const Tensor sum = *LazyFilterSum(LazyScaled(LazyScaled(large, 0, by_output), 3, by_column), small, {2, 0});
  for (size_t i = 0; i < numbers.size(); ++i) {
    const size_t term = i % 9 >= 6 ? i / 9 * 3 + i % 3 : 0;
    numbers[i] = numbers[i] * by_output[i / 9000] * by_column[i % 3] + static_cast<double>(term);
  }
  EXPECT_EQ(sum.Reals(), numbers);
  std::string pieces;
  while (std::ssize(pieces) < sum.bytes()->size())
    pieces += sum.bytes()->ReadString(std::ssize(pieces), 1001);
  EXPECT_EQ(pieces, sum.Load());
}

}  // namespace
}  // namespace p2o
