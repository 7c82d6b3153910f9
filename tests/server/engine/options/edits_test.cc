#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

#include "tests/server/engine/sample_models.h"

namespace p2o::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

Outcome With(const std::string& text, const Files& files = PirSample()) {
  v1::ConvertOptions options;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &options)) << text;
  return ConvertFiles(files, options);
}

// Each axis is a number, a name or "?".
std::string ShapeOption(const std::vector<std::string>& axes, const std::string& name = "image") {
  std::string text = "input_shapes {name: '" + name + "'";
  for (const std::string& axis : axes) {
    const bool is_number = axis.find_first_not_of("-0123456789") == std::string::npos;
    text += " shape {" + (axis == "?" ? "" : is_number ? "size: " + axis : "name: '" + axis + "'") + "}";
  }
  return text + "} ";
}

// "x[1,n] y[n]", or the first problem.
std::string Interface(const Outcome& outcome) {
  if (outcome.error) {
    const v1::Problem problem = ToMessage(outcome.error->problems().front());
    return problem.reason() + " " + problem.operator_() + ": " + problem.message() + ". " + problem.remedy();
  }
  std::string text;
  for (const auto& tensors : {outcome.report.inputs(), outcome.report.outputs()}) {
    for (const v1::TensorInfo& tensor : tensors) {
      text += (text.empty() ? "" : " ") + tensor.name() + "[";
      for (const v1::Dimension& axis : tensor.shape())
        text +=
            (text.ends_with('[') ? "" : ",") + (axis.has_size() ? std::to_string(axis.size()) : axis.name());
      text += "]";
    }
  }
  return text;
}

TEST(InputShapes, ReachTheOutputs) {
  EXPECT_EQ(Interface(With(ShapeOption({"5", "3", "8", "8"}))), "image[5,3,8,8] fetch_name_0[5,10]");
  EXPECT_EQ(Interface(With(ShapeOption({"batch", "3", "8", "8"}, ""))),
            "image[batch,3,8,8] fetch_name_0[batch,10]");
}

TEST(InputShapes, FreeAFixedAxis) {
  EXPECT_EQ(Interface(With(ShapeOption({"1", "3", "h", "-1"}) + "outputs: 'relu_0'")),
            "image[1,3,h,image_dim3] relu_0[1,4,h,image_dim3]");
}

TEST(InputShapes, NameTheOperatorThatObjects) {
  for (const Files& files : {PirSample(), PdmodelSample(), FluidSample()}) {
    EXPECT_THAT(Interface(With(ShapeOption({"1", "4", "8", "8"}), files)),
                HasSubstr("INPUT_SHAPE_REFUSED conv2d"));
    EXPECT_THAT(Interface(With(ShapeOption({"1", "3", "16", "8"}), files)),
                AllOf(HasSubstr("INPUT_SHAPE_REFUSED"), HasSubstr("mul")));
  }
}

TEST(InputShapes, CannotFreeWhatTheWeightsFix) {
  EXPECT_THAT(
      Interface(With(ShapeOption({"1", "c", "8", "8"}))),
      AllOf(HasSubstr("INPUT_SHAPE_REFUSED conv2d"), HasSubstr("axis 1 of \"image\" cannot be freed")));
  EXPECT_THAT(Interface(With(ShapeOption({"1", "3", "?", "?"}))), HasSubstr("INPUT_SHAPE_REFUSED matmul"));
}

TEST(InputShapes, MustBeWellFormed) {
  EXPECT_THAT(Interface(With(ShapeOption({"1", "3", "8"}))), HasSubstr("has the 4 axes"));
  EXPECT_EQ(With(ShapeOption({"0", "3", "8", "8"})).reason(), "INVALID_OPTION");
  EXPECT_EQ(With(ShapeOption({"1", "3", "8", "8"}) + ShapeOption({"2", "3", "8", "8"})).reason(),
            "INVALID_OPTION");
  EXPECT_THAT(Interface(With(ShapeOption({"1", "3", "8", "8"}, "images"))),
              AllOf(HasSubstr("UNKNOWN_NAME"), HasSubstr("Name \"image\"")));
}

TEST(InputShapes, AreNotBlamedForAnUnsupportedOperator) {
  Files files = PirSample();
  Replace(files.at("inference.json"), "1.softmax", "1.mystery");
  EXPECT_EQ(With(ShapeOption({"1", "3", "8", "8"}), files).reason(), "UNSUPPORTED_OPERATOR");
}

TEST(Outputs, GetRoundAnUnsupportedTail) {
  Files files = PirSample();
  Replace(files.at("inference.json"), "1.softmax", "1.mystery");
  EXPECT_EQ(Interface(With("outputs: ['add_1', 'conv2d_0', 'add_1']", files)),
            "image[image_dim0,3,8,8] add_1[image_dim0,10] conv2d_0[image_dim0,4,8,8]");
}

TEST(Outputs, TakeTheOldFormatsNames) {
  EXPECT_EQ(Interface(With("outputs: 'pool2d_0.tmp_0'", FluidSample())),
            "image[image_dim0,3,8,8] pool2d_0.tmp_0[image_dim0,4,4,4]");
}

TEST(Outputs, DropTheInputsThatTheyLeaveUnused) {
  EXPECT_EQ(Interface(With(ShapeOption({"1", "3", "8", "8"}) + "outputs: 'reshape_0'")),
            "reshape_0[1,4,1,1]");
}

TEST(Outputs, SuggestTheNearestNames) {
  EXPECT_THAT(Interface(With("outputs: 'Relu0'")),
              AllOf(HasSubstr("UNKNOWN_NAME"), HasSubstr("mean \"relu_0\"")));
  EXPECT_THAT(Interface(With("outputs: 'pool2d_0'", FluidSample())), HasSubstr("mean \"pool2d_0.tmp_0\""));
}

TEST(Outputs, AreListedByAnInspection) {
  for (const Files& files : {PirSample(), PdmodelSample(), FluidSample()}) {
    FileMap map;
    for (const auto& [name, bytes] : files) map.Add(name, MemoryBytes(bytes));
    const v1::Inspection inspection = Inspect({&map}, {.list_tensors = true});
    std::vector<std::string> operators;
    for (const v1::InnerTensor& inner : inspection.tensors()) {
      operators.push_back(inner.operator_());
      const Outcome outcome = With("outputs: '" + inner.tensor().name() + "'", files);
      EXPECT_THAT(Interface(outcome),
                  AllOf(HasSubstr(inner.tensor().name() + "["), ::testing::EndsWith("]")));
    }
    EXPECT_THAT(operators, AllOf(Contains("conv2d"), Contains("softmax")));
  }
}

TEST(NmsNone, WarnsIfThereIsNone) {
  const Outcome outcome = With("nms: NMS_MODE_NONE");
  ASSERT_EQ(outcome.report.warnings_size(), 1);
  EXPECT_EQ(outcome.report.warnings(0).reason(), "OPTION_UNUSED");
}

TEST(Renames, SwapNamesAndWinOverInnerOnes) {
  EXPECT_EQ(Interface(With("renames {old_name: 'image' new_name: 'fetch_name_0'}"
                           "renames {old_name: 'fetch_name_0' new_name: 'image'}")),
            "fetch_name_0[fetch_name_0_dim0,3,8,8] image[fetch_name_0_dim0,10]");
  EXPECT_EQ(Interface(With(ShapeOption({"1", "3", "8", "8"}, "relu_0") +
                           "renames {old_name: 'image' new_name: 'relu_0'}")),
            "relu_0[1,3,8,8] fetch_name_0[1,10]");
}

TEST(Renames, AreRefusedWithTheCause) {
  EXPECT_THAT(Interface(With("renames {old_name: 'fetch_name' new_name: 'y'}")),
              HasSubstr("mean \"fetch_name_0\""));
  EXPECT_THAT(Interface(With("renames {old_name: 'image' new_name: 'fetch_name_0'}")),
              HasSubstr("both be named"));
  EXPECT_THAT(Interface(With("renames {old_name: 'image'}")), HasSubstr("is empty"));
}

}  // namespace
}  // namespace p2o::testing
