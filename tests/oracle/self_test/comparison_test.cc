// Every oracle case rests on this comparison, so it must be able to fail.

#include "tests/oracle/comparison.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>

namespace p2o::oracle {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <typename T>
Tensor Vector(std::string_view type, const std::vector<T>& values) {
  return {.type = &TypeNamed(type),
          .shape = {std::ssize(values)},
          .bytes = std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T))};
}

Tensor Floats(const std::vector<float>& values) { return Vector("float32", values); }

template <typename Distribution>
Tensor Sample(Distribution distribution, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> values(2000);
  for (float& value : values) value = distribution(random);
  return Floats(values);
}

bool Agree(const Tensor& actual, const Tensor& expected, const Allowance& allowance = {}) {
  try {
    CompareOutput(actual, expected, allowance);
    return true;
  } catch (const Mismatch&) {
    return false;
  }
}

TEST(Comparison, AllowsRoundingAndNoMore) {
  EXPECT_TRUE(Agree(Floats({1.000001F, 1e-7F}), Floats({1, 0})));
  EXPECT_FALSE(Agree(Floats({1.0002F, 0}), Floats({1, 0})));
  EXPECT_FALSE(Agree(Floats({1, 1e-4F}), Floats({1, 0})));
}

TEST(Comparison, NonFiniteValuesEqualOnlyThemselves) {
  EXPECT_TRUE(Agree(Floats({kNan, kInfinity}), Floats({kNan, kInfinity})));
  EXPECT_FALSE(Agree(Floats({kNan}), Floats({0})));
  EXPECT_FALSE(Agree(Floats({0}), Floats({kNan})));
  EXPECT_FALSE(Agree(Floats({-kInfinity}), Floats({kInfinity})));
  EXPECT_FALSE(Agree(Floats({3e38F}), Floats({kInfinity})));
}

TEST(Comparison, IntegersAreExactWhateverThePrecision) {
  constexpr int64_t kLarge = int64_t{1} << 62;
  EXPECT_FALSE(Agree(Vector<int64_t>("int64", {kLarge + 1}), Vector<int64_t>("int64", {kLarge}),
                     {.precision = &TypeNamed("float16")}));
}

TEST(Comparison, Float64PassesThroughFloat32OnlyIfTheCaseSaysSo) {
  const Tensor narrowed = Vector<double>("float64", {static_cast<double>(0.1F)});
  const Tensor exact = Vector<double>("float64", {0.1});
  EXPECT_FALSE(Agree(narrowed, exact));
  EXPECT_TRUE(Agree(narrowed, exact, {.precision = &TypeNamed("float32")}));
}

TEST(Comparison, TypeAndShapeMustMatch) {
  Tensor scalar = Floats({0});
  scalar.shape = {};
  EXPECT_FALSE(Agree(scalar, Floats({0})));
  EXPECT_FALSE(Agree(Vector<int32_t>("int32", {0}), Floats({0})));
}

TEST(Comparison, RandomCasesCompareDistributions) {
  using Normal = std::normal_distribution<float>;
  const Tensor expected = Sample(Normal(0, 1), 1);
  EXPECT_TRUE(Agree(Sample(Normal(0, 1), 2), expected, {.random = true}));
  EXPECT_FALSE(Agree(Sample(Normal(0.5, 1), 2), expected, {.random = true}));
  EXPECT_FALSE(Agree(Sample(Normal(0, 2), 2), expected, {.random = true}));
}

}  // namespace
}  // namespace p2o::oracle
