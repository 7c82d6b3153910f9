#include "engine/graph/builder.h"

#include <gtest/gtest.h>

#include "engine/graph/verify.h"

namespace p2o {
namespace {

using Numbers = std::vector<int64_t>;

class BuilderTest : public ::testing::Test {
 protected:
  Value* Input(const Numbers& shape, DType dtype = DType::kFloat32) {
    return model.graph().inputs.emplace_back(model.NewValue({dtype, model.symbols().FromDeclared(shape)}));
  }

  Model model;
  Builder b{model};
};

TEST_F(BuilderTest, FixedLengthsFoldBesideFreeOnes) {
  Value* x = Input({-1, 6, 4});
  EXPECT_EQ(b.Mul(b.ShapeOf(x, 1, 3), 2)->AsInts(), Numbers({12, 8}));
  EXPECT_FALSE(b.ShapeOf(x, 0, 2)->constant);
}

TEST_F(BuilderTest, SymbolsSurviveShapeArithmetic) {
  Value* x = Input({-1, -1, 12});
  Value* lengths = b.Cast(b.Cast(b.ShapeOf(x, 0, 2), DType::kInt32), DType::kInt64);
  Value* heads = b.Reshape(x, b.Concat({lengths, b.Ints({3, -1})}));
  EXPECT_EQ(heads->shape(), Shape({x->dim(0), x->dim(1), 3, 4}));
  EXPECT_EQ(b.Reshape(x, {-1, 12})->dim(0), b.Reshape(heads, {-1, 12})->dim(0));
}

TEST_F(BuilderTest, TwoInputsAreNotAssumedToShareALength) {
  Value* x = Input({-1});
  Value* y = Input({-1});
  const Dim sum = b.Add(x, y)->dim(0);
  EXPECT_TRUE(sum.is_symbol());
  EXPECT_NE(sum, x->dim(0));
  EXPECT_NE(sum, y->dim(0));
}

TEST_F(BuilderTest, ContradictionsAreErrors) {
  EXPECT_THROW(b.Add(Input({2}), Input({3})), Error);
  EXPECT_THROW(b.Add(Input({2}), Input({2}, DType::kInt64)), Error);
  EXPECT_THROW(b.Reshape(Input({2, 3}), {4}), Error);
  EXPECT_THROW(b.Emit("MaxPool", {Input({1, 1, 4})}, {{"kernel_shape", {2}}, {"strides", {0}}}), Error);
}

TEST_F(BuilderTest, FoldsStayWithinTheirBudget) {
  EXPECT_TRUE(b.Full({8, 8}, 1, DType::kFloat32)->constant);
  EXPECT_FALSE(b.Full({1 << 20, 1 << 20}, 1, DType::kFloat32)->constant);
}

TEST_F(BuilderTest, WhatWouldFailAtRunTimeIsNotFolded) {
  EXPECT_FALSE(b.Div(b.Int(1), 0)->constant);
  EXPECT_FALSE(b.Cast(b.Scalar(1e30, DType::kFloat32), DType::kInt32)->constant);
}

TEST_F(BuilderTest, ALoopFreesOnlyTheLengthsThatChange) {
  Value* x = Input({-1, 3});
  const Values results =
      b.Loop(Input({}, DType::kInt64), nullptr, {x, x}, [&](Value*, const Values& carried) {
        return LoopStep{.carried = {b.Neg(carried[0]), b.Concat({carried[1], x}, 1)}};
      });
  EXPECT_EQ(results[0]->shape(), x->shape());
  EXPECT_EQ(results[1]->dim(0), x->dim(0));
  EXPECT_TRUE(results[1]->dim(1).is_symbol());
  EXPECT_NO_THROW(Verify(model.graph(), "building"));
}

TEST_F(BuilderTest, AKnownConditionNeedsNoIf) {
  Value* x = Input({2});
  EXPECT_EQ(b.If(b.Scalar(0, DType::kBool), [&] { return b.Neg(x); }, [&] { return x; }), Values(x));
  EXPECT_TRUE(model.graph().nodes().empty());
}

TEST_F(BuilderTest, VerifyFindsAValueThatLeftItsBranch) {
  Value* x = Input({2});
  Value* inner = nullptr;
  b.If(Input({}, DType::kBool), [&] { return inner = b.Neg(x); }, [&] { return x; });
  b.Neg(inner);
  EXPECT_THROW(Verify(model.graph(), "building"), Error);
}

}  // namespace
}  // namespace p2o
