#include "engine/onnx/checker.h"

#include <gtest/gtest.h>

#include "engine/consumers/profiles.h"
#include "engine/graph/builder.h"
#include "engine/legalize/legalize.h"

namespace p2o {
namespace {

class CheckerTest : public ::testing::Test {
 protected:
  Value* Input(const std::string& name, Type type) {
    Value* input = model.graph().inputs.emplace_back(model.NewValue(std::move(type)));
    input->name = name;
    return input;
  }

  Skeleton SkeletonOf(const Values& outputs) {
    model.graph().end().SetInputs(outputs);
    model.output_names.assign(outputs.size(), "y");
    const LegalModel legal = Legalize(model, 17, /*exact=*/true, {}, OnnxRuntimeProfile());
    Finalize(legal, {}, OnnxRuntimeProfile());
    Names names(*legal.model);
    return BuildSkeleton(*legal.model, names, legal.opset, "");
  }

  // x + z, where only an If within a Loop reads either.
  Skeleton NestedSum() {
    Value* z = Input("z", x->type);
    const auto pass = [&](Value* /*pass*/, const Values& /*carried*/) {
      return LoopStep{.scanned = b.If(flag, [&] { return b.Add(x, z); }, [&] { return b.Neg(x); })};
    };
    return SkeletonOf(b.Loop(b.Int(3), nullptr, {}, pass));
  }

  static std::string Verdict(const Skeleton& skeleton, const std::stop_token& stop = {}) {
    try {
      Check(skeleton, stop);
      return "OK";
    } catch (const Error& error) {
      return std::string(CodeOf(error.reason()));
    }
  }

  static onnx::TypeProto::Tensor& TypeOfZ(Skeleton& skeleton) {
    return *skeleton.proto.mutable_graph()->mutable_input(2)->mutable_type()->mutable_tensor_type();
  }

  Model model;
  Builder b{model};
  Value* x = Input("x", {DType::kFloat32, Shape{4}});
  Value* flag = Input("flag", {DType::kBool, Shape()});
};

TEST_F(CheckerTest, ABodySeesTheTypesOfOuterValues) {
  Skeleton skeleton = NestedSum();
  EXPECT_EQ(Verdict(skeleton), "OK");
  TypeOfZ(skeleton).set_elem_type(onnx::TensorProto::DOUBLE);
  EXPECT_EQ(Verdict(skeleton), "CHECKER_FAILED");
}

TEST_F(CheckerTest, ABodySeesTheShapesOfOuterValues) {
  Skeleton skeleton = NestedSum();
  TypeOfZ(skeleton).mutable_shape()->mutable_dim(0)->set_dim_value(5);
  EXPECT_EQ(Verdict(skeleton), "CHECKER_FAILED");
}

TEST_F(CheckerTest, ItNoticesCancellation) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_EQ(Verdict(NestedSum(), source.get_token()), "CANCELLED");
}

TEST_F(CheckerTest, ItReadsTheLengthsOfALongSplit) {
  constexpr int64_t kParts = 8193;
  Value* whole = Input("whole", {DType::kFloat32, Shape{kParts}});
  EXPECT_EQ(Verdict(SkeletonOf(b.Split(whole, 0, std::vector<int64_t>(kParts, 1)))), "OK");
}

}  // namespace
}  // namespace p2o
