#include <gmock/gmock.h>

#include <bit>
#include <set>
#include <sstream>

#include "engine/ops/quantization/channels.h"
#include "tests/server/engine/converted.h"

namespace p2o::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;
using ::testing::SizeIs;
using ::testing::StartsWith;

constexpr double kExact = 1e-5;
constexpr double kWithinRounding = 0.05;

class Quantized : public ::testing::TestWithParam<Files (*)()> {
 protected:
  static Converted With(const std::string& options) { return {GetParam()(), options}; }
  static RuntimeResult Run(const Converted& converted) { return RunQuantizedSample(converted, GetParam()()); }
};

INSTANTIATE_TEST_SUITE_P(BothForms, Quantized, ::testing::Values(FakeQuantizedSample, LinearQuantizedSample));

std::vector<const onnx::NodeProto*> Layers(const Converted& converted) {
  std::vector<const onnx::NodeProto*> layers = converted.Nodes("Conv");
  layers.append_range(converted.Nodes("Gemm"));
  layers.append_range(converted.Nodes("MatMul"));
  EXPECT_THAT(layers, SizeIs(4));
  return layers;
}

// The element type of the initializer that each layer's weight comes from.
std::vector<int> WeightTypes(const Converted& converted) {
  std::vector<int> types;
  for (const onnx::NodeProto* layer : Layers(converted)) {
    std::string name = layer->input(1);
    while (const onnx::NodeProto* producer = converted.Producer(name)) name = producer->input(0);
    types.push_back(converted.Initializer(name)->data_type());
  }
  return types;
}

void ExpectPlainInt8Pairs(const Converted& converted) {
  for (const onnx::NodeProto* node : converted.Nodes("DequantizeLinear")) {
    const onnx::TensorProto& zero = *converted.Initializer(node->input(2));
    EXPECT_EQ(zero.data_type(), onnx::TensorProto::INT8);
    EXPECT_EQ(node->attribute_size(), zero.dims_size()) << "an axis goes with a list of scales";
    const onnx::NodeProto* producer = converted.Producer(node->input(0));
    EXPECT_TRUE(!producer || producer->op_type() == "QuantizeLinear");
    const std::string& scales = converted.Initializer(node->input(1))->raw_data();
    for (size_t i = 3; i < scales.size(); i += 4)
      EXPECT_GT(static_cast<int8_t>(scales[i]), 0) << "not positive";
  }
  for (const onnx::NodeProto* layer : Layers(converted)) {
    EXPECT_EQ(converted.Producer(layer->input(0))->op_type(), "DequantizeLinear");
    EXPECT_EQ(converted.Producer(layer->input(1))->op_type(), "DequantizeLinear");
  }
}

std::set<std::string> Activations(const Converted& converted) {
  std::set<std::string> names = {converted.model.graph().input(0).name()};
  for (const onnx::NodeProto& node : converted.model.graph().node())
    names.insert(node.output().begin(), node.output().end());
  return names;
}

// The lines of the form NAME: NUMBER, as those two texts.
std::map<std::string, std::string> Entries(const std::string& file) {
  std::map<std::string, std::string> entries;
  std::istringstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (const size_t colon = line.rfind(": "); colon != std::string::npos)
      entries[line.substr(0, colon)] = line.substr(colon + 2);
  }
  return entries;
}

TEST_P(Quantized, ComputesWhatPaddleDoesFromInt8Weights) {
  for (const char* options : {"", "no_optimize: true", "opset: 11 exact_opset: true"}) {
    const Converted converted = With(options);
    EXPECT_THAT(WeightTypes(converted), Each(onnx::TensorProto::INT8)) << options;
    EXPECT_THAT(converted.report.warnings(), IsEmpty());
    EXPECT_LT(Run(converted).error, kExact) << options;
  }
}

TEST_P(Quantized, FusesIntoIntegerKernels) {
  for (const char* options : {"fuse_quantization: true", "fuse_quantization: true no_optimize: true"}) {
    const Converted converted = With(options);
    EXPECT_THAT(converted.WarningReasons(), ElementsAre("QUANTIZATION_CHANGED"));
    const RuntimeResult result = Run(converted);
    EXPECT_LT(result.error, kWithinRounding);
    EXPECT_THAT(result.operators, Contains(Pair("QLinearConv", 3)));
    EXPECT_THAT(result.operators, Contains(Pair("QLinearAdd", 1)));
    EXPECT_THAT(result.operators, Contains(Pair("QGemm", 1)));
    EXPECT_THAT(result.operators, Contains(Pair("QuantizeLinear", 1))) << "only the input is ever a float";
  }
}

TEST_P(Quantized, GivesTensorRtAFloatGraphAndACacheOfItsTensors) {
  const Converted converted =
      With(R"(backend: BACKEND_TENSORRT renames {old_name: "image" new_name: "pixels"})");
  EXPECT_THAT(converted.Nodes("DequantizeLinear"), IsEmpty());
  EXPECT_THAT(converted.Nodes("BatchNormalization"), IsEmpty());
  EXPECT_LT(Run(converted).error, kWithinRounding);
  const std::string& cache = converted.artifacts.at(v1::ARTIFACT_KIND_CALIBRATION_CACHE);
  EXPECT_THAT(cache, StartsWith("TRT-8600-EntropyCalibration2\n"));
  const auto scales = Entries(cache);
  for (const auto& [name, bits] : scales) EXPECT_THAT(Activations(converted), Contains(name));
  for (const onnx::NodeProto* layer : converted.Nodes("Conv")) {
    EXPECT_THAT(scales, Contains(Key(layer->input(0))));
    EXPECT_THAT(scales, Contains(Key(layer->output(0))));
  }
  // The images are sines.
  EXPECT_NEAR(std::bit_cast<float>(static_cast<uint32_t>(std::stoul(scales.at("pixels"), nullptr, 16))),
              1.0 / 127, 1e-6);
  EXPECT_THAT(converted.report.trtexec_command(),
              HasSubstr(" --int8 --calib=calibration.cache --minShapes=pixels:1x3x8x8 "));
  EXPECT_THAT(With(R"(backend: BACKEND_TENSORRT tensorrt_version: "10.3")")
                  .artifacts.at(v1::ARTIFACT_KIND_CALIBRATION_CACHE),
              StartsWith("TRT-100300-"));
}

TEST_P(Quantized, GivesTensorRtItsOwnPairsOnRequestAndFromVersion11) {
  const Converted old = With("backend: BACKEND_TENSORRT explicit_quantization: true");
  const Converted recent = With(R"(backend: BACKEND_TENSORRT tensorrt_version: "11.0")");
  for (const Converted* converted : {&old, &recent}) {
    ExpectPlainInt8Pairs(*converted);
    for (const onnx::NodeProto* node : converted->Nodes("DequantizeLinear"))
      EXPECT_THAT(converted->Initializer(node->input(2))->raw_data(), Each(0));
    EXPECT_THAT(converted->artifacts, SizeIs(1));
    EXPECT_TRUE(converted->report.options().explicit_quantization());
  }
  EXPECT_THAT(WeightTypes(old), Each(onnx::TensorProto::FLOAT));
  EXPECT_THAT(WeightTypes(recent), Each(onnx::TensorProto::INT8));
  EXPECT_THAT(old.report.trtexec_command(), HasSubstr(" --int8 --minShapes"));
  EXPECT_THAT(recent.report.trtexec_command(), Not(HasSubstr("--int8")));
}

TEST_P(Quantized, GivesRknnAPairOnEveryResult) {
  const Converted converted = With("backend: BACKEND_RKNN");
  ExpectPlainInt8Pairs(converted);
  EXPECT_THAT(converted.Nodes("BatchNormalization"), IsEmpty());
  EXPECT_EQ(converted.Producer(converted.model.graph().output(0).name())->op_type(), "DequantizeLinear");
  for (const onnx::NodeProto& node : converted.model.graph().node()) {
    if (node.op_type() == "QuantizeLinear" || node.op_type() == "Relu" || node.op_type() == "Clip") continue;
    if (node.op_type() == "DequantizeLinear" || node.op_type() == "Concat") continue;
    EXPECT_EQ(converted.Producer(node.input(0))->op_type(), "DequantizeLinear") << node.name();
  }
}

TEST_P(Quantized, GivesOthersAFloatGraphAndItsRanges) {
  const Converted converted = With("backend: BACKEND_OTHERS");
  EXPECT_THAT(WeightTypes(converted), Each(onnx::TensorProto::FLOAT));
  EXPECT_LT(Run(converted).error, kWithinRounding);
  const auto ranges = Entries(converted.artifacts.at(v1::ARTIFACT_KIND_TENSOR_RANGES));
  for (const auto& [key, range] : ranges)
    EXPECT_THAT(Activations(converted), Contains(key.substr(3, key.size() - 4)));
  EXPECT_NEAR(std::stod(ranges.at(R"(  "image")")), 1, 1e-4);
}

TEST(Channels, GiveTheSameBytesFromAnyOffset) {
  std::vector<double> numbers(size_t{50} * 3 * 200, 1);
  const Tensor mapped = MapChannels(Tensor::FromReals(DType::kInt8, {50, 3, 200}, numbers), 1,
                                    DType::kFloat32, [](std::span<float> values, const Channels& channels) {
                                      const std::vector<float> terms =
                                          channels.Spread(std::vector{0.0F, 1.0F, 2.0F});
                                      for (size_t i = 0; i < values.size(); ++i) values[i] += terms[i];
                                    });
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] += static_cast<double>(i / 200 % 3);  // NOLINT(*-integer-division)
  const std::string expected = Tensor::FromReals(DType::kFloat32, {50, 3, 200}, numbers).Load();
  for (const auto& [offset, length] : {std::pair(0, 120000), {799, 2}, {803, 70001}})
    EXPECT_EQ(mapped.bytes()->ReadString(offset, length), expected.substr(offset, length)) << offset;
}

}  // namespace
}  // namespace p2o::testing
