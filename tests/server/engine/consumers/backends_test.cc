#include <gmock/gmock.h>

#include "engine/base/mention.h"
#include "engine/consumers/profiles.h"
#include "engine/graph/builder.h"
#include "engine/legalize/legalize.h"
#include "tests/server/engine/converted.h"

namespace p2o::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

TEST(Backends, RefuseOptionsThatContradict) {
  for (const char* options : {
           "backend: 9",
           "explicit_quantization: true",
           R"(backend: BACKEND_RKNN tensorrt_version: "8.6")",
           "backend: BACKEND_TENSORRT fuse_quantization: true",
           R"(backend: BACKEND_TENSORRT tensorrt_version: "8,6")",
           R"(backend: BACKEND_TENSORRT tensorrt_version: "8.")",
           R"(backend: BACKEND_TENSORRT tensorrt_version: "7.2")",
           R"(backend: BACKEND_TENSORRT tensorrt_version: "8601")",
           "backend: BACKEND_RKNN opset: 11 exact_opset: true",
           "backend: BACKEND_TENSORRT opset: 18 exact_opset: true",
       }) {
    EXPECT_EQ(ConvertFiles(PirSample(), ParseOptions(options)).reason(), "INVALID_OPTION") << options;
  }
}

TEST(Backends, ReadVersionsAsPeopleWriteThem) {
  for (const auto& [given, resolved] :
       {std::pair("", "8.6"), {" v10.3 ", "10.3"}, {"10", "10.0"}, {"8.6.1.6", "8.6.1"}}) {
    const Converted converted(PirSample(),
                              Format(R"(backend: BACKEND_TENSORRT tensorrt_version: "{}")", given));
    EXPECT_EQ(converted.report.options().tensorrt_version(), resolved);
  }
}

TEST(Backends, KeepToTheirOpsets) {
  const auto expect = [](const std::string& options, int opset, const std::string& warning) {
    const Converted converted(PirSample(), options);
    EXPECT_EQ(converted.model.opset_import(0).version(), opset) << options;
    EXPECT_EQ(converted.report.warnings().empty() ? "" : converted.report.warnings(0).reason(), warning)
        << options;
  };
  expect("backend: BACKEND_RKNN opset: 11", 12, "OPSET_RAISED");
  expect("backend: BACKEND_RKNN opset: 21", 19, "OPSET_LOWERED");
  expect("backend: BACKEND_TENSORRT opset: 19", 17, "OPSET_LOWERED");
  expect(R"(backend: BACKEND_TENSORRT tensorrt_version: "8.2")", 13, "");
  expect(R"(backend: BACKEND_TENSORRT tensorrt_version: "10.15" opset: 24)", 24, "");
  EXPECT_EQ(Converted(FakeQuantizedSample(), "backend: BACKEND_RKNN opset: 12").report.options().opset(), 13);
}

TEST(Backends, LeaveAFloatModelAsItIs) {
  const Converted plain(PirSample(), "");
  EXPECT_EQ(plain.report.options().backend(), v1::BACKEND_ONNXRUNTIME);
  EXPECT_THAT(plain.report.trtexec_command(), IsEmpty());
  for (const char* options :
       {"backend: BACKEND_TENSORRT", "backend: BACKEND_OTHERS", "fuse_quantization: true"})
    EXPECT_EQ(Converted(PirSample(), options).artifacts, plain.artifacts) << options;
  EXPECT_THAT(Converted(PirSample(), "fuse_quantization: true").WarningReasons(),
              ElementsAre("OPTION_UNUSED"));
  EXPECT_THAT(Converted(PirSample(), "backend: BACKEND_TENSORRT tensorrt_version: '10.3' fp16: true")
                  .report.trtexec_command(),
              ::testing::HasSubstr(" --stronglyTyped "));
  EXPECT_EQ(Converted(PirSample(), "backend: BACKEND_TENSORRT").report.trtexec_command(),
            "trtexec --onnx=model.onnx --saveEngine=model.engine --minShapes=image:1x3x8x8 "
            "--optShapes=image:1x3x8x8 --maxShapes=image:8x3x8x8");
}

TEST(Backends, NameTheCureForAFreeLength) {
  const Converted converted(PirSample(), "backend: BACKEND_RKNN");
  ASSERT_THAT(converted.WarningReasons(), ElementsAre("BACKEND_UNSUPPORTED"));
  EXPECT_THAT(converted.report.warnings(0).remedy(), HasSubstr(R"(input_shapes = {"image": "N,3,8,8"})"));
}

// The model of one ONNX operator, as if `paddle_op` had been lowered to it, fitted to the profile.
LegalModel OneNode(const std::string& op, const std::string& paddle_op, const Profile& profile,
                   int opset = 17) {
  Model model;
  Builder b(model);
  b.set_origin(model.NewOrigin({paddle_op, "y"}));
  model.graph().inputs = model.NewValue({DType::kFloat32, Shape{3, 3}});
  model.graph().end().SetInputs(b.Emit(op, model.graph().inputs));
  model.output_names = {"y"};
  LegalModel legal = Legalize(model, opset, true, {}, profile);
  Finalize(legal, {}, profile);
  return legal;
}

TEST(Backends, WarnOfWhatTheyRejectAndOfItsCure) {
  const Profile rknn = RknnProfile();
  const Profile tensorrt = TensorRtProfile();
  const auto cured_by = [](const std::string& option) {
    return AllOf(Field(&Problem::reason, Reason::kBackendUnsupported),
                 Field(&Problem::remedy, HasSubstr(option)));
  };
  EXPECT_THAT(OneNode("NonZero", "multiclass_nms3", rknn).model->warnings,
              ElementsAre(cured_by(Mention(Option::kNms, "none"))));
  EXPECT_THAT(OneNode("Det", "det", tensorrt).model->warnings, Contains(cured_by(Mention(Option::kOutputs))));
  EXPECT_THAT(OneNode("NonZero", "nonzero", tensorrt).model->warnings, IsEmpty());
  EXPECT_THAT(OneNode("NonZero", "nonzero", TensorRtProfile({.tensorrt_version = "8.4"})).model->warnings,
              SizeIs(1));
  EXPECT_THAT(OneNode("Det", "det", OnnxRuntimeProfile()).model->warnings, IsEmpty());
}

TEST(Backends, OldOpsetsAvoidWhatWebGlLacks) {
  const auto operators = [](const Profile& profile, int opset) {
    const LegalModel legal = OneNode("HardSwish", "hardswish", profile, opset);
    std::vector<std::string> ops;
    for (const Node& node : legal.model->graph().nodes()) ops.push_back(node.op);
    return ops;
  };
  EXPECT_THAT(operators(OnnxRuntimeProfile(), 14), ElementsAre("HardSwish"));
  EXPECT_THAT(operators(OnnxRuntimeProfile(), 13), ElementsAre("HardSigmoid", "Mul"));
  EXPECT_THAT(operators(OthersProfile({}), 12), ElementsAre("Mul", "Add", "Clip", "Mul"));
}

TEST(Backends, RknnGetsNoneOfWhatCanBeSaidOtherwise) {
  const std::vector<std::string> lacking = {"Abs",  "Ceil", "Neg",      "Reciprocal", "Round",
                                            "Selu", "Sign", "Softsign", "Tan",        "Trilu"};
  for (const std::string& op : lacking) {
    const LegalModel legal = OneNode(op, op, RknnProfile());
    for (const Node& node : legal.model->graph().nodes())
      EXPECT_THAT(lacking, ::testing::Not(Contains(node.op))) << op;
    EXPECT_THAT(legal.model->warnings, IsEmpty()) << op;
  }
}

}  // namespace
}  // namespace p2o::testing
