// Each vector kernel, on each instruction set that this processor has, against its scalar rule, bit for bit.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <ranges>

#include "engine/base/checked_math.h"
#include "engine/checkpoint/transposer.h"
#include "engine/graph/scaling_kernels.h"
#include "engine/ops/quantization/int8_kernels.h"
#include "engine/precision/half/float16.h"
#include "engine/precision/half/half_kernels.h"
#include "engine/precision/quantization/rounding.h"

namespace p2o {
namespace {

class Kernels : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam()) == 0) GTEST_SKIP() << "this processor lacks it";
    hwy::SetSupportedTargetsForTest(GetParam());
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(On, Kernels, testing::Values(HWY_SSE2, HWY_AVX2, HWY_AVX3),
                         [](const auto& target) { return hwy::TargetName(target.param); });

uint32_t Bits(float x) { return std::bit_cast<uint32_t>(x); }

// Every float16, every tie between two of them and the floats on either side, in order and then shuffled. The
// count fills no whole number of vectors.
const std::vector<float>& HardFloats() {
  static const std::vector<float> kFloats = [] {
    std::vector<float> floats;
    for (uint32_t high = 0; high < 1 << 20; ++high) {
      for (const uint32_t low : {0, 1, 0xfff}) floats.push_back(std::bit_cast<float>(high << 12 | low));
    }
    const size_t count = floats.size();
    for (size_t i = 0; i < count / 8 + 7; ++i) floats.push_back(floats[i * 1'000'003 % count]);
    return floats;
  }();
  return kFloats;
}

TEST_P(Kernels, Narrow) {
  const std::vector<float>& floats = HardFloats();
  std::vector<uint16_t> halves(floats.size());
  Narrow(floats, std::as_writable_bytes(std::span(halves)));
  for (size_t i = 0; i < floats.size(); ++i)
    ASSERT_TRUE(halves[i] == HalfBits(ClampedToHalf(floats[i]))) << floats[i];
}

TEST_P(Kernels, Survey) {
  for (std::span rest(HardFloats()); !rest.empty();) {
    const auto piece = rest.first(std::min<size_t>(rest.size(), 67));
    rest = rest.subspan(piece.size());
    HalfFit expected;
    for (const float x : piece) {
      expected.clamped += OverflowsHalf(x);
      expected.flushed += VanishesInHalf(x);
      if (std::isfinite(x)) expected.largest = std::max(expected.largest, std::abs(x));
    }
    HalfFit fit;
    Survey(piece, fit);
    ASSERT_TRUE(fit.clamped == expected.clamped && fit.flushed == expected.flushed &&
                Bits(fit.largest) == Bits(expected.largest))
        << piece.front();
  }
}

TEST_P(Kernels, Multiply) {
  const std::vector<float>& floats = HardFloats();
  std::vector<float> factors(floats.size());
  for (size_t i = 0; i < factors.size(); ++i) factors[i] = 0.37F * static_cast<float>(i % 101) - 7;
  std::vector<float> by_one = floats;
  std::vector<float> by_each = floats;
  Multiply(by_one, 0.37F);
  Multiply(by_each, factors);
  for (size_t i = 0; i < floats.size(); ++i) {
    ASSERT_TRUE(Bits(by_one[i]) == Bits(floats[i] * 0.37F) &&
                Bits(by_each[i]) == Bits(floats[i] * factors[i]))
        << floats[i];
  }
}

TEST_P(Kernels, QuantizeAndPack) {
  const std::vector<float>& floats = HardFloats();
  for (const Grid& grid : {Grid{.is_symmetric = true}, Grid{}, Grid{.levels = 7, .is_symmetric = true}}) {
    // A range of `levels` keeps the ties as they are.
    const std::array choices = {grid.levels, grid.levels, 0.73F, grid.levels, 0.0F};
    std::vector<float> ranges(floats.size());
    std::vector<float> multipliers(floats.size());
    for (size_t i = 0; i < floats.size(); ++i) {
      ranges[i] = choices[i % choices.size()];
      multipliers[i] = Multiplier(grid, ranges[i]);
    }
    std::vector<float> integers = floats;
    Quantize(integers, grid, ranges, multipliers);
    std::vector<std::byte> bytes(floats.size());
    PackBytes(integers, bytes);
    for (size_t i = 0; i < floats.size(); ++i) {
      const float expected = Quantized(floats[i], grid, ranges[i], multipliers[i]);
      ASSERT_TRUE(Bits(integers[i]) == Bits(expected) && std::bit_cast<int8_t>(bytes[i]) == expected)
          << floats[i] << " in range " << ranges[i] << " gives " << integers[i];
    }
  }
}

TEST_P(Kernels, TransposeAsTheIndicesSay) {
  for (const int64_t width : {1, 2, 4, 8, 16}) {
    for (const std::vector<int64_t>& shape :
         {std::vector<int64_t>{131, 70}, {3, 5}, {64, 4}, {67, 1, 3, 5}}) {
      std::string stored(CheckedProduct(shape) * width, '\0');
      for (size_t i = 0; i < stored.size(); ++i) stored[i] = static_cast<char>(i * 2'654'435'761 >> 13);
      std::string expected;
      for (int64_t element = 0; element < CheckedProduct(shape); ++element) {
        int64_t source = 0;
        for (int64_t rest = element; const int64_t length : std::views::reverse(shape)) {
          source = source * length + rest % length;
          rest /= length;
        }
        expected += stored.substr(source * width, width);
      }
      const SharedBytes result = checkpoint::Transposer({}).RowMajor(MemoryBytes(stored), shape, width);
      EXPECT_TRUE(result->ReadString(0, result->size()) == expected) << width << " " << shape.front();
    }
  }
}

}  // namespace
}  // namespace p2o
