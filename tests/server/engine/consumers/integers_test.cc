// The ONNX Runtime that the oracle runs sums integers exactly, and newer ones do not. So these look at the
// nodes.

#include <gtest/gtest.h>

#include "engine/consumers/profiles.h"
#include "engine/graph/builder.h"
#include "engine/legalize/legalize.h"

namespace p2o {
namespace {

class IntegersTest : public ::testing::Test {
 protected:
  Value* Input(DType dtype, const std::vector<int64_t>& shape) {
    return model.graph().inputs.emplace_back(model.NewValue({dtype, model.symbols().FromDeclared(shape)}));
  }

  int64_t Reductions(const Values& outputs, int opset, const Profile& profile = OnnxRuntimeProfile()) {
    model.graph().end().SetInputs(outputs);
    model.output_names.assign(outputs.size(), "y");
    const LegalModel legal = Legalize(model, opset, /*exact=*/true, {.verify = true}, profile);
    int64_t count = 0;
    ForEachNode(legal.model->graph(), [&](const Node& node) { count += node.op.starts_with("Reduce"); });
    return count;
  }

  Model model;
  Builder b{model};
};

TEST_F(IntegersTest, BitwiseOperatorsNeedNoReduction) {
  Value* x = Input(DType::kInt64, {-1});
  Value* y = Input(DType::kInt64, {-1});
  const Values results = {b.Binary("BitwiseAnd", x, y), b.Binary("BitwiseOr", x, y),
                          b.Binary("BitwiseXor", y, x)};
  for (const int opset : {10, 11, 17}) EXPECT_EQ(Reductions(results, opset), 0) << opset;
}

TEST_F(IntegersTest, SumsAndProductsOfAnyNumbersAreSpelledOut) {
  Values results;
  for (const DType dtype : {DType::kInt32, DType::kInt64}) {
    Value* x = Input(dtype, {-1, 3, 100});
    for (const int64_t axis : {0, 1, 2}) {
      for (const char* op : {"ReduceSum", "ReduceProd"}) results.push_back(b.Reduce(op, x, {axis}, false));
    }
  }
  for (const int opset : {11, 18}) EXPECT_EQ(Reductions(results, opset), 0) << opset;
  EXPECT_EQ(Reductions(results, 17, TensorRtProfile()), std::ssize(results));
}

TEST_F(IntegersTest, AFixedAxisNeedsNoHigherOpset) {
  EXPECT_EQ(Reductions(b.Reduce("ReduceSum", Input(DType::kInt64, {-1, 100}), {1}, false), 7), 0);
}

TEST_F(IntegersTest, CountsAndSizesStay) {
  Value* flags = Input(DType::kBool, {-1, -1});
  EXPECT_EQ(Reductions({b.Reduce("ReduceSum", b.Cast(flags, DType::kInt64), {1}, false),
                        b.Reduce("ReduceProd", b.ShapeOf(flags), {0}, true)},
                       17),
            2);
}

TEST_F(IntegersTest, WidenedNumbersStayOnlyIfTheyAreFew) {
  Value* x = b.Cast(Input(DType::kInt32, {1 << 23, 1000}), DType::kInt64);
  EXPECT_EQ(Reductions(b.Reduce("ReduceSum", x, {1}, false), 17), 1);
  EXPECT_EQ(Reductions(b.Reduce("ReduceSum", x, {0}, false), 17), 0);
}

}  // namespace
}  // namespace p2o
