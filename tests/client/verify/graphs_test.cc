// Small graphs whose results are known, with --fp16 and under the true rounding of `verify --half`. The
// oracle cannot show these faults, as ONNX Runtime computes float16 in float32.

#include <gmock/gmock.h>

#include <cmath>

#include "engine/graph/builder.h"
#include "tests/client/verify/files.h"
#include "tests/server/service/harness/temp_folder.h"
#include "verify/verify.h"

namespace p2o::test {
namespace {

using testing::ElementsAre;
using verify::Verification;

Tensor Floats(const std::vector<double>& numbers) {
  return Tensor::FromReals(DType::kFloat32, {std::ssize(numbers)}, numbers);
}

Tensor Filled(const std::vector<int64_t>& shape, double number) {
  const Tensor one = Floats({number});
  return {DType::kFloat32, shape, RepeatedBytes(one.Load(), ByteSize(DType::kFloat32, shape))};
}

class Graphs : public testing::Test {
 protected:
  Value* Input(const Tensor& tensor) {
    Value* input = model.NewValue({tensor.dtype(), Shape(tensor.shape().begin(), tensor.shape().end())});
    input->name = Format("x{}", model.graph().inputs.size());
    recording.emplace(input->name, tensor);
    return model.graph().inputs.emplace_back(input);
  }

  void Output(Value* value, const Tensor& expected) {
    model.graph().end().SetInput(model.output_names.size(), value);
    recording.emplace(model.output_names.emplace_back(Format("y{}", model.output_names.size())), expected);
  }

  Verification Verify(const std::optional<HalfOptions>& half, bool rounds = true, int opset = 17) {
    WriteOnnx(folder / "model.onnx", model, opset, half);
    WriteNpz(folder / "io.npz", recording);
    return verify::Verify({folder / "model.onnx", folder / "io.npz", rounds, 0.005});
  }

  // Both the narrowed file, and the float32 one as it would be narrowed.
  void ExpectSafe() {
    for (const int opset : {11, 17}) {
      for (const Verification& result : {Verify(HalfOptions(), true, opset), Verify({}, true, opset)})
        EXPECT_TRUE(result.match() && !result.has_overflow()) << opset << verify::ToText(result);
    }
  }

  void ExpectCure(std::string_view first, const std::vector<std::string>& cure) {
    constexpr int kOpset = 22;  // Earlier ones wrap a Sqrt in nodes for old runtimes, which a cure lists too.
    for (const Verification& result : {Verify(HalfOptions(), true, kOpset), Verify({}, true, kOpset)}) {
      EXPECT_FALSE(result.match());
      EXPECT_EQ(result.overflow().node(), first);
      EXPECT_THAT(result.overflow().keep_fp32(), testing::ElementsAreArray(cure));
    }
    const Verification cured = Verify(HalfOptions{.kept = cure}, true, kOpset);
    EXPECT_TRUE(cured.match() && !cured.has_overflow()) << verify::ToText(cured);
  }

  TempFolder folder;
  Model model;
  Builder b{model};
  Tensors recording;
};

TEST_F(Graphs, TheFirstIntermediateThatDiffersIsNamed) {
  Value* x = Input(Floats({1, -2}));
  for (const char* name : {"c", "b", "a"}) (x = b.Add(x, 1))->name = name;
  Output(b.Neg(x), Floats({-4, -1}));
  recording.insert({{"tensor/c", Floats({2, -1})}, {"tensor/fused", Floats({0})}});
  EXPECT_TRUE(Verify({}, false).match());
  recording.insert({{"b", Floats({3, 1})}, {"a", Floats({9, 9})}});
  for (const bool rounds : {false, true}) {
    const Verification result = Verify({}, rounds);
    EXPECT_FALSE(result.match());
    EXPECT_EQ(result.intermediate_count(), 3);
    EXPECT_EQ(result.first_difference().name(), "b");
    EXPECT_THAT(result.unused_arrays(), ElementsAre("tensor/fused"));
  }
}

TEST_F(Graphs, DetectionsMatchInAnyOrder) {
  const std::vector<double> rows = {0, 0.9, 1, 2, 30, 40, 1, 0.5, 50, 60, 70, 80};
  Value* order = b.EmitMany("TopK", {Input(Floats({1, 2})), b.Ints({2})}, {}, 2)[1];
  Output(b.Gather(Input(Floats(rows).Reshaped({2, 6})), order), Floats(rows).Reshaped({2, 6}));
  EXPECT_TRUE(Verify({}, false).match());
  recording.at("y0") = Floats({0, 0.9, 1, 2, 30, 40, 2, 0.5, 50, 60, 70, 80}).Reshaped({2, 6});
  EXPECT_EQ(Verify({}, false).outputs(0).error(), 0.5);
}

TEST_F(Graphs, AnOverflowIsCuredUntilTheNumbersFitAgain) {
  Output(b.Emit("Sqrt", {b.Neg(b.Mul(Input(Floats({300, 1})), Input(Floats({-300, -4}))))}),
         Floats({300, 2}));
  ExpectCure("Mul", {"Mul", "Neg", "Sqrt"});
}

TEST_F(Graphs, AnOverflowIsFoundInABranchInALoop) {
  Value* factor = Input(Floats({50}));
  const Values last = b.Loop(b.Int(4), nullptr, Input(Floats({1, 2})), [&](Value* pass, const Values& x) {
    return LoopStep{.carried =
                        b.If(b.Less(pass, 3), [&] { return b.Mul(x[0], factor); }, [&] { return x[0]; })};
  });
  Output(b.Div(last[0], factor), Floats({2500, 5000}));
  ExpectCure("Mul", {"Mul", "Div"});
}

TEST_F(Graphs, AnOverflowIsFoundBehindExternalWeights) {
  Value* product = b.Emit("MatMul", {Input(Filled({1, 64}, 100)), b.Constant(Filled({64, 64}, 100))});
  Output(b.Emit("Sqrt", {product}), Filled({1, 64}, 800));
  ExpectCure("MatMul", {"MatMul", "Sqrt"});
}

TEST_F(Graphs, AnOutputTooLargeForHalfIsBlamedOnTheInterface) {
  Output(b.Emit("Exp", {Input(Floats({12, 0}))}), Floats({std::exp(12), 1}));
  ExpectSafe();
  EXPECT_TRUE(Verify(HalfOptions{.interface = true}).overflow().in_interface());
}

TEST_F(Graphs, ALossOfDigitsIsTracedToItsNode) {
  Output(b.Neg(b.Sub(b.Add(Input(Floats({0.25, 0.75})), 4000), 4000)), Floats({-0.25, -0.75}));
  const Verification result = Verify(HalfOptions());
  EXPECT_FALSE(result.match());
  EXPECT_EQ(result.first_drift().node(), "Add");
}

TEST_F(Graphs, AMaskStillMasksEvenAWholeRow) {
  Value* scores = Input(Floats({-20, -20, 30000, -20, -20, -20}).Reshaped({2, 3}));
  Value* mask = b.Mul(Input(Floats({0, 0, 1, 1, 1, 1}).Reshaped({2, 3})), -1e9);
  Output(b.Emit("Softmax", {b.Add(scores, mask)}, {{"axis", 1}}),
         Floats({0.5, 0.5, 0, 1. / 3, 1. / 3, 1. / 3}).Reshaped({2, 3}));
  ExpectSafe();
}

TEST_F(Graphs, NormalisationsHoldLargeAndZeroRows) {
  Value* x = Input(Floats({3000, 4000, 0, 0}).Reshaped({2, 2}));
  Value* squares = b.Add(b.Reduce("ReduceSum", b.Mul(x, x), {1}, true), 1e-12);
  const Tensor unit = Floats({0.6, 0.8, 0, 0}).Reshaped({2, 2});
  Output(b.Div(x, b.Emit("Sqrt", {squares})), unit);
  Output(b.Mul(x, b.Pow(squares, -0.5)), unit);
  Output(b.Emit("LayerNormalization", {x, b.Constant(Filled({2}, 1))}),
         Floats({-1, 1, 0, 0}).Reshaped({2, 2}));
  ExpectSafe();
}

TEST_F(Graphs, ALargeSumAndALargeLengthFit) {
  Value* x = Input(Filled({70000}, 1));
  Output(b.Reduce("ReduceSum", x, {0}, true), Floats({70000}));
  Value* length =
      b.Cast(Input(Tensor::FromInts(DType::kInt64, {1}, std::vector<int64_t>{4099})), DType::kFloat32);
  Output(b.Cast(b.Mul(length, 3), DType::kInt64),
         Tensor::FromInts(DType::kInt64, {1}, std::vector<int64_t>{12297}));
  ExpectSafe();
}

TEST_F(Graphs, BoxesKeepTheirFractions) {
  Value* boxes = b.Add(b.Mul(Input(Floats({0, 0.125, 0.25, 0.375}).Reshaped({1, 4})), 2), 4096);
  Output(boxes, Floats({4096, 4096.25, 4096.5, 4096.75}).Reshaped({1, 4}));
  ExpectSafe();
}

TEST_F(Graphs, ACounterDoesNotStall) {
  const Values last =
      b.Loop(b.Int(5000), nullptr, Input(Floats({0})), [&](Value* /*pass*/, const Values& count) {
        Value* next = b.Add(count[0], 1);
        return LoopStep{.condition = b.Less(next, 2100), .carried = next};
      });
  Output(last[0], Floats({2100}));
  ExpectSafe();
}

}  // namespace
}  // namespace p2o::test
