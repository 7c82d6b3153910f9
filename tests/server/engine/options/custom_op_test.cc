#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>

#include "engine/base/mention.h"
#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

v1::ConvertOptions Options(const std::string& text) {
  v1::ConvertOptions options;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &options)) << text;
  return options;
}

onnx::ModelProto Converted(const Files& files, const std::string& options) {
  const Outcome outcome = ConvertFiles(files, Options(options));
  EXPECT_FALSE(outcome.error) << outcome.error->what();
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(outcome.onnx));
  return model;
}

// An empty message if there is none.
template <typename List, typename Name>
auto Named(const List& list, const std::string& wanted, Name name) {
  const auto found = std::ranges::find(list, wanted, name);
  return found == list.end() ? typename List::value_type() : *found;
}

onnx::NodeProto Node(const onnx::ModelProto& model, const std::string& type) {
  return Named(model.graph().node(), type, &onnx::NodeProto::op_type);
}

onnx::AttributeProto Attribute(const onnx::NodeProto& node, const std::string& name) {
  return Named(node.attribute(), name, &onnx::AttributeProto::name);
}

TEST(CustomOp, RefusesAnAttributeThatIsNotUtf8) {
  Files files = PdmodelSample();
  Replace(files.at("inference.pdmodel"), "EXPLICIT", "EXPLICI\xFF");
  const Outcome outcome = ConvertFiles(files, Options(R"(custom_ops {operator: "conv2d"})"));
  ASSERT_EQ(outcome.reason(), "UNSUPPORTED_USE");
  EXPECT_THAT(outcome.error->what(), HasSubstr("padding_algorithm is not UTF-8"));
}

TEST(CustomOp, OverridesALoweringInEveryFormat) {
  for (const Files& files : {PirSample(), PdmodelSample(), FluidSample()}) {
    const auto model =
        Converted(files, R"(custom_ops {operator: "conv2d" domain: "com.example" name: "Fast"})");
    EXPECT_FALSE(Node(model, "Conv").has_op_type());
    EXPECT_EQ(Named(model.opset_import(), "com.example", &onnx::OperatorSetIdProto::domain).version(), 1);
    const onnx::NodeProto node = Node(model, "Fast");
    EXPECT_EQ(node.domain(), "com.example");
    EXPECT_EQ(node.input_size(), 2);
    EXPECT_THAT(Attribute(node, "strides").ints(), ElementsAre(1, 1));
    EXPECT_EQ(Attribute(node, "groups").i(), 1);
    EXPECT_FALSE(Attribute(node, "op_role").has_name());
    EXPECT_FALSE(Attribute(node, "struct_name").has_name());
    ASSERT_EQ(node.output_size(), 1);
    const auto result = Named(model.graph().value_info(), node.output(0), &onnx::ValueInfoProto::name);
    EXPECT_EQ(result.type().tensor_type().elem_type(), onnx::TensorProto::FLOAT);
    EXPECT_EQ(result.type().tensor_type().shape().dim_size(), 4);
  }
}

TEST(CustomOp, KeepsTheFilesOwnNamesAndEveryResult) {
  const auto model = Converted(FluidSample(), R"(custom_ops {operator: "batch_norm"})");
  const onnx::NodeProto node = Node(model, "batch_norm");
  EXPECT_EQ(node.domain(), "paddle");
  EXPECT_EQ(Attribute(node, "data_layout").s(), "NCHW");
  EXPECT_FLOAT_EQ(Attribute(node, "epsilon").f(), 1e-5F);
  EXPECT_EQ(node.input_size(), 5);
  EXPECT_EQ(node.output_size(), 5);
}

TEST(CustomOp, IsTheRemedyForAnUnknownOperator) {
  Files files = PirSample();
  Replace(files.at("inference.json"), R"("1.relu")", R"("3.my_relu")");
  const Outcome refused = ConvertFiles(files);
  ASSERT_EQ(refused.reason(), "UNSUPPORTED_OPERATOR");
  EXPECT_THAT(refused.error->problems().front().remedy, HasSubstr(Mention(Option::kCustomOps, "my_relu")));

  const Outcome kept = ConvertFiles(files, Options(R"(custom_ops {operator: "my_relu"})"));
  ASSERT_EQ(kept.reason(), "none");
  EXPECT_THAT(kept.report.warnings(), IsEmpty());
  EXPECT_EQ(kept.report.options().custom_ops(0).domain(), "paddle");
  EXPECT_EQ(kept.report.options().custom_ops(0).name(), "my_relu");
}

TEST(LoweringOptions, WarnIfTheyChangeNothing) {
  for (const char* options : {R"(custom_ops {operator: "Conv2D"})", "nms: NMS_MODE_PADDED"}) {
    const Outcome outcome = ConvertFiles(PirSample(), Options(options));
    ASSERT_EQ(outcome.report.warnings_size(), 1) << options;
    EXPECT_EQ(outcome.report.warnings(0).reason(), "OPTION_UNUSED");
    EXPECT_EQ(outcome.onnx, ConvertFiles(PirSample()).onnx);
  }
}

TEST(LoweringOptions, AreValidated) {
  for (const char* options : {
           "nms: 9",
           "custom_ops {}",
           R"(custom_ops {operator: "relu" name: "My Relu"})",
           R"(custom_ops {operator: "relu" domain: "ai.onnx"})",
           R"(custom_ops {operator: "relu"} custom_ops {operator: "relu" name: "Other"})",
       }) {
    EXPECT_EQ(ConvertFiles(PirSample(), Options(options)).reason(), "INVALID_OPTION") << options;
  }
}

}  // namespace
}  // namespace p2o::testing
