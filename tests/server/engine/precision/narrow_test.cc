#include "engine/precision/half/narrow.h"

#include <gtest/gtest.h>

#include <random>

#include "engine/base/mention.h"
#include "engine/graph/builder.h"
#include "engine/graph/node_names.h"
#include "engine/graph/verify.h"
#include "engine/precision/half/fewest_splits.h"
#include "engine/precision/half/float16.h"
#include "engine/precision/half/half_tensors.h"

namespace p2o {
namespace {

// Every float16, every tie between two of them, and the floats on either side of those.
TEST(Float16, RoundsAsTheCompilerDoes) {
  for (uint64_t high = 0; high < 1 << 20; ++high) {
    for (const uint32_t low : {0, 1, 0xfff}) {
      const auto x = std::bit_cast<float>(static_cast<uint32_t>(high << 12 | low));
      if (std::isnan(x)) {
        ASSERT_TRUE(std::isnan(RoundedToHalf(x)) && (HalfBits(x) & 0x7fff) > 0x7c00);
        continue;
      }
      const auto half = static_cast<_Float16>(x);
      ASSERT_TRUE(HalfBits(x) == std::bit_cast<uint16_t>(half) &&
                  RoundedToHalf(x) == static_cast<float>(half) &&
                  VanishesInHalf(x) == (half == 0 && x != 0) &&
                  OverflowsHalf(x) == (std::isinf(static_cast<float>(half)) && std::isfinite(x)))
          << x;
    }
  }
}

TEST(LazyHalf, GivesAnyRangeOfItsBytes) {
  std::vector<double> numbers(150'000);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<double>(i) / 4;
  const std::string expected = Tensor::FromReals(DType::kFloat16, {150'000}, numbers).Load();
  const Tensor half = LazyHalf(Tensor::FromReals(DType::kFloat32, {150'000}, numbers));
  for (const auto& [offset, length] : {std::pair(0, 300'000), {1, 299'998}, {131'071, 2}, {7, 1}})
    EXPECT_TRUE(half.bytes()->ReadString(offset, length) == expected.substr(offset, length)) << offset;
}

TEST(SidesWithFewestSplits, AgreesWithTryingAll) {
  constexpr int kMembers = 9;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same draws every time.
  for (int draw = 0; draw < 500; ++draw) {
    std::vector<std::vector<int>> groups(3 + random() % 12);
    for (std::vector<int>& group : groups) {
      group.resize(2 + random() % 2);
      for (int& member : group) member = static_cast<int>(random() % kMembers);
    }
    const auto cost = [&](unsigned sides) {
      const auto is_split = [&](const std::vector<int>& group) {
        return std::ranges::any_of(group,
                                   [&](int each) { return ((sides >> each ^ sides >> group[0]) & 1) != 0; });
      };
      return std::pair(std::ranges::count_if(groups, is_split), std::popcount(sides));
    };
    unsigned best = 1;
    for (unsigned sides = 1; sides < 1 << kMembers; sides += 4)
      best = cost(sides) < cost(best) ? sides : best;
    const std::vector<bool> sides = SidesWithFewestSplits(kMembers, groups, {});
    for (int member = 0; member < kMembers; ++member) ASSERT_EQ(sides[member], best >> member & 1) << draw;
  }
}

class NarrowTest : public ::testing::Test {
 protected:
  // The operators in order. A star marks a float32 result.
  std::string Narrowed(const Values& outputs, const HalfOptions& options = {}) {
    model.graph().end().SetInputs(outputs);
    NameNodes(model.graph());
    summary = NarrowToHalf(model, 17, options);
    Verify(model.graph(), "narrowing");
    std::string ops;
    ForEachNode(model.graph(), [&](const Node& node) {
      ops += (ops.empty() ? "" : " ") + node.op + (node.output()->dtype() == DType::kFloat32 ? "*" : "");
    });
    return ops;
  }

  Value* Weight(const std::vector<double>& numbers) {
    return b.Constant(Tensor::FromReals(DType::kFloat32, {2, 2}, numbers));
  }
  Value* Layer(Value* input) { return b.Emit("MatMul", {input, Weight({1, 2, 3, 4})}); }

  Model model;
  Builder b{model};
  Value* x = model.graph().inputs.emplace_back(model.NewValue({DType::kFloat32, Shape{1, 1, 2, 2}}));
  HalfSummary summary;
};

TEST_F(NarrowTest, TheInterfaceStaysFloat32) {
  EXPECT_EQ(Narrowed(b.Add(Layer(x), x)), "Cast MatMul Add Cast*");
  EXPECT_EQ(x->dtype(), DType::kFloat32);
}

TEST_F(NarrowTest, TheInterfaceMayBeNarrowedToo) {
  EXPECT_EQ(Narrowed(b.Add(Layer(x), x), {.interface = true}), "MatMul Add");
  EXPECT_EQ(x->dtype(), DType::kFloat16);
}

TEST_F(NarrowTest, FlushedWeightsAreCounted) {
  Value* y = b.Emit("MatMul", {x, Weight({0.9999, 65510, -INFINITY, 1e-9})});
  Narrowed(y);
  EXPECT_EQ(y->producer()->input(1)->AsReals(), (std::vector<double>{1, 65504, -INFINITY, 0}));
  EXPECT_EQ(summary.flushed_weights, 1);
}

TEST_F(NarrowTest, ALayerWithAWeightTooLargeStaysFloat32) {
  Value* y = b.Emit("MatMul", {Layer(x), Weight({1, 1e6, 1, 1})});
  EXPECT_EQ(Narrowed(Layer(b.Emit("Tanh", {y})), {.interface = true}),
            "MatMul Cast* MatMul* Tanh* Cast MatMul");
  EXPECT_EQ(y->producer()->input(1)->AsReals(), (std::vector<double>{1, 1e6, 1, 1}));
  EXPECT_TRUE(model.warnings.empty());
}

TEST_F(NarrowTest, SoDoTheLayersAfterItUntilOneScalesItBack) {
  Value* y = Layer(b.Emit("Relu", {b.Emit("MatMul", {x, Weight({1, 1e6, 1, 1})})}));
  y = b.Emit("MatMul", {y, Weight({1e-4, 1e-4, 0, 0})});
  EXPECT_EQ(Narrowed(Layer(y)), "MatMul* Relu* MatMul* MatMul* Cast MatMul Cast*");
}

TEST_F(NarrowTest, SoDoesALayerAfterALargeFactor) {
  EXPECT_EQ(Narrowed(Layer(b.Mul(x, 1e6))), "Mul* MatMul*");
}

TEST_F(NarrowTest, SoDoesALayerWhoseWeightsAreAllTooSmall) {
  EXPECT_EQ(Narrowed(b.Emit("MatMul", {x, Weight({1e-9, 2e-7, 0, 0})})), "MatMul*");
}

TEST_F(NarrowTest, AnOutputThatCannotBeFloat16IsRefused) {
  EXPECT_THROW(Narrowed(Weight({1, 1e6, 1, 1}), {.interface = true}), Error);
}

TEST_F(NarrowTest, ALooseBoundCostsNoCast) {
  EXPECT_EQ(Narrowed(b.Clip(Layer(x), 0, 3e38)), "Cast MatMul Clip Cast*");
  EXPECT_TRUE(model.warnings.empty());
}

TEST_F(NarrowTest, ResizeKeepsOnlyItsScales) {
  Value* scales = b.Reals({1, 1, 1, 1.0001}, DType::kFloat32);
  Value* y = b.Emit("Resize", {Layer(x), nullptr, scales});
  EXPECT_EQ(Narrowed(y), "Cast MatMul Resize Cast*");
  EXPECT_EQ(y->producer()->input(2), scales);
}

TEST_F(NarrowTest, ANormalisationCostsTwoCasts) {
  Value* y = Layer(x);
  y = b.Mul(y, b.Emit("Reciprocal", {b.Emit("Sqrt", {b.Reduce("ReduceMean", b.Pow(y, 2), {3}, true)})}));
  EXPECT_EQ(Narrowed(b.Add(y, 1), {.interface = true}),
            "MatMul Cast* Pow* ReduceMean* Sqrt* Reciprocal* Mul* Cast Add");
  EXPECT_EQ(summary.float32_nodes, 5);
}

TEST_F(NarrowTest, NoCastsStandBetweenKeptNodes) {
  Value* y = b.Emit("Tanh", {b.Transpose(b.Add(b.Emit("Relu", {Layer(x)}), 1), {0, 1, 3, 2})});
  EXPECT_EQ(Narrowed(Layer(y), {.interface = true, .kept = {" relu ", "Tanh"}}),
            "MatMul Cast* Relu* Add* Transpose* Tanh* Cast MatMul");
}

TEST_F(NarrowTest, NodesAreKeptByNameOrByPaddleOperator) {
  b.set_origin(model.NewOrigin({"mul", "fc_0"}));
  Value* y = Layer(x);
  b.set_origin(model.NewOrigin({"scale", "scale_0"}));
  y = Layer(b.Mul(Layer(y), 2));
  EXPECT_EQ(Narrowed(y, {.kept = {"mul", "scale_0/MatMul_1", "MatMull"}}),
            "MatMul* Cast MatMul Mul Cast* MatMul*");
  ASSERT_EQ(model.warnings.size(), 1);
  EXPECT_TRUE(model.warnings[0].remedy.starts_with("Did you mean " + MentionName("MatMul")));
}

TEST_F(NarrowTest, ALoopRunsWithoutCasts) {
  const Values last = b.Loop(b.Int(3), nullptr, x, [&](Value* /*pass*/, const Values& state) {
    return LoopStep{.carried = b.Neg(Layer(state[0]))};
  });
  EXPECT_EQ(Narrowed(last), "Cast MatMul Neg Loop Cast*");
}

TEST_F(NarrowTest, QuantizedLayersStayWhole) {
  const auto pair = [&](Value* y) {
    Value* scale = b.Scalar(0.1, DType::kFloat32);
    return b.Emit("DequantizeLinear", {b.Emit("QuantizeLinear", {y, scale}), scale});
  };
  EXPECT_EQ(Narrowed(Layer(b.Emit("Relu", {Layer(pair(x))}))),
            "QuantizeLinear DequantizeLinear* MatMul* Cast Relu MatMul Cast*");
}

}  // namespace
}  // namespace p2o
