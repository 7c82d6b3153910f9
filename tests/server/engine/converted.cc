#include "tests/server/engine/converted.h"

#include <google/protobuf/text_format.h>
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace p2o::testing {

v1::ConvertOptions ParseOptions(const std::string& text) {
  v1::ConvertOptions options;
  if (!google::protobuf::TextFormat::ParseFromString(text, &options)) throw std::invalid_argument(text);
  return options;
}

Converted::Converted(const Files& files, const std::string& options) {
  FileMap map;
  for (const auto& [name, bytes] : files) map.Add(name, MemoryBytes(bytes));
  std::map<v1::ArtifactKind, StringSink> sinks;
  report = Convert({&map}, ParseOptions(options),
                   [&](const v1::Artifact& artifact) -> ByteSink& { return sinks[artifact.kind()]; },
                   {.verify_graphs = true});
  for (const auto& [kind, sink] : sinks) artifacts[kind] = sink.bytes();
  if (!model.ParseFromString(artifacts.at(v1::ARTIFACT_KIND_MODEL))) throw std::runtime_error("not ONNX");
}

const onnx::NodeProto* Converted::Producer(const std::string& tensor) const {
  for (const onnx::NodeProto& node : model.graph().node()) {
    if (std::ranges::contains(node.output(), tensor)) return &node;
  }
  return nullptr;
}

const onnx::TensorProto* Converted::Initializer(const std::string& name) const {
  const auto& all = model.graph().initializer();
  const auto found = std::ranges::find(all, name, &onnx::TensorProto::name);
  return found == all.end() ? nullptr : &*found;
}

std::vector<const onnx::NodeProto*> Converted::Nodes(const std::string& op) const {
  std::vector<const onnx::NodeProto*> nodes;
  for (const onnx::NodeProto& node : model.graph().node()) {
    if (node.op_type() == op) nodes.push_back(&node);
  }
  return nodes;
}

std::vector<std::string> Converted::WarningReasons() const {
  std::vector<std::string> reasons;
  for (const v1::Problem& warning : report.warnings()) reasons.push_back(warning.reason());
  return reasons;
}

RuntimeResult RunQuantizedSample(const Converted& converted, const Files& sample) {
  static const Ort::Env kEnvironment(ORT_LOGGING_LEVEL_ERROR, "test");
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / Format("p2o-optimised-{}.onnx", getpid());
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1)
      .SetGraphOptimizationLevel(ORT_ENABLE_EXTENDED)
      .SetOptimizedModelFilePath(path.c_str());
  const std::string& bytes = converted.artifacts.at(v1::ARTIFACT_KIND_MODEL);
  Ort::Session session(kEnvironment, bytes.data(), bytes.size(), options);
  onnx::ModelProto optimised;
  if (!optimised.ParseFromString(ReadFile(path.native()))) throw std::runtime_error("not ONNX");
  std::filesystem::remove(path);
  RuntimeResult result{};
  for (const onnx::NodeProto& node : optimised.graph().node()) ++result.operators[node.op_type()];

  constexpr std::array<int64_t, 4> kShape = {2, 3, 8, 8};
  std::vector<float> images(size_t{2} * 3 * 8 * 8);
  for (size_t i = 0; i < images.size(); ++i)
    images[i] = static_cast<float>(std::sin(static_cast<double>(i * i)));
  Ort::IoBinding binding(session);
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  binding.BindInput(
      session.GetInputNames().front().c_str(),
      Ort::Value::CreateTensor(memory, images.data(), images.size(), kShape.data(), kShape.size()));
  binding.BindOutput(session.GetOutputNames().front().c_str(), memory);
  session.Run(Ort::RunOptions(), binding);
  const std::vector<Ort::Value> outputs = binding.GetOutputValues();

  std::istringstream text(sample.at("expected.txt"));
  const std::vector<double> expected(std::istream_iterator<double>(text), {});
  if (expected.size() != outputs.front().GetTensorTypeAndShapeInfo().GetElementCount())
    throw std::runtime_error("the result has another size than Paddle's");
  double squares = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double difference = std::abs(outputs.front().GetTensorData<float>()[i] - expected[i]);
    if (!(difference <= result.error)) result.error = std::isnan(difference) ? INFINITY : difference;
    squares += expected[i] * expected[i];
  }
  result.error /= std::sqrt(squares / static_cast<double>(expected.size()));
  return result;
}

}  // namespace p2o::testing
