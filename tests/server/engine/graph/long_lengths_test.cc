#include <gtest/gtest.h>

#include "engine/base/derived_source.h"
#include "engine/graph/builder.h"
#include "engine/graph/lazy_tensors.h"

namespace p2o {
namespace {

constexpr int64_t kLong = (int64_t{1} << 32) + 1;

class LongLengths : public ::testing::Test {
 protected:
  Value* Input(const std::vector<int64_t>& shape) {
    return model.NewValue({DType::kFloat32, model.symbols().FromDeclared(shape)});
  }

  Model model;
  Builder b{model};
};

TEST_F(LongLengths, AreJoinedAndSplitExactly) {
  for (const int64_t length : {int64_t{1} << 30, int64_t{1} << 31, kLong, (int64_t{1} << 60) + 1}) {
    Value* x = Input({2, length});
    Value* joined = b.Concat({x, x, x}, -1);
    EXPECT_EQ(joined->shape(), Shape({2, 3 * length}));
    EXPECT_EQ(b.SplitEvenly(joined, 1, 3).back()->shape(), x->shape());
    EXPECT_EQ(b.Split(joined, 1, {1, 3 * length - 1}).back()->shape(), Shape({2, 3 * length - 1}));
    EXPECT_THROW(b.Split(joined, 1, {1, 2}), Error);
  }
}

TEST_F(LongLengths, AreNotRounded) {
  Value* doubled = b.Emit("Resize", {Input({1, kLong}), nullptr, b.Reals({1, 2}, DType::kFloat32)});
  EXPECT_EQ(doubled->shape(), Shape({1, 2 * kLong}));
  const Attributes window = {{"kernel_shape", {2}}, {"strides", {2}}, {"ceil_mode", 1}};
  EXPECT_EQ(b.Emit("MaxPool", {Input({1, 1, kLong})}, window)->dim(2), kLong / 2 + 1);
  EXPECT_EQ(b.Iota(INT64_MAX - 2)->dim(0), INT64_MAX - 2);
  const auto int32 = [&](int64_t number) { return b.Scalar(number, DType::kInt32); };
  EXPECT_EQ(b.Emit("Range", {int32(INT32_MIN), int32(INT32_MAX), int32(1)})->dim(0), kLong - 2);
}

TEST_F(LongLengths, AreRefusedPast64Bits) {
  Value* x = Input({1, 16, (int64_t{1} << 62) + 1, 1});
  EXPECT_THROW(b.Concat({x, x, x, x}, 2), Error);
  EXPECT_THROW(b.Emit("Tile", {x, b.Ints({1, 1, 4, 1})}), Error);
  EXPECT_THROW(b.Emit("Flatten", {x}), Error);
  EXPECT_THROW(b.Emit("DepthToSpace", {x}, {{"blocksize", 4}}), Error);
  EXPECT_THROW(b.Emit("ConvTranspose", {x, Input({16, 1, 1, 1})}, {{"strides", {4, 1}}}), Error);
  EXPECT_THROW(b.Split(Input({4}), 0, {INT64_MAX, INT64_MAX, 6}), Error);
  EXPECT_THROW(b.Emit("Range", {b.Int(INT64_MIN), b.Int(INT64_MAX), b.Int(1)}), Error);
  const auto real = [&](double number) { return b.Scalar(number, DType::kFloat32); };
  EXPECT_THROW(b.Emit("Range", {real(0), real(1e30), real(1)}), Error);
}

TEST_F(LongLengths, MayEndASliceOfAFreeAxis) {
  Value* x = Input({-1});
  EXPECT_NE(b.Slice(x, {0}, {0}, {kLong}), x);
  EXPECT_EQ(b.Slice(x, {0}, {0}, {kToEnd}), x);
}

TEST(LazySources, NeverFormALongChain) {
  SharedBytes range = MemoryBytes("abc");
  for (int i = 0; i < 1'000'000; ++i) range = SubBytes(range, i == 7 ? 1 : 0, 2 + (i < 7 ? 1 : 0));
  EXPECT_EQ(range->ReadString(0, 3), "bc");

  Tensor tensor(DType::kInt8, {2}, range);
  for (int i = 0; i < 1000; ++i) tensor = LazyJoin({&tensor, 1}, {2}).value_or(tensor);
  EXPECT_EQ(DepthOf(*tensor.bytes()), 32);
  EXPECT_EQ(tensor.Load(), "bc");

  EXPECT_THROW(for (int i = 0; i < 65; ++i) range = SubBytes(JoinedBytes({range}), 0, 2), Error);
}

}  // namespace
}  // namespace p2o
