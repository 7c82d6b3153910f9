#include "tests/oracle/session.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <algorithm>

namespace p2o::oracle {
namespace {

Ort::Value ToValue(const Tensor& tensor) {
  Ort::Value value =
      Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), tensor.shape.data(), tensor.shape.size(),
                               static_cast<ONNXTensorElementDataType>(tensor.type->onnx));
  std::ranges::copy(tensor.bytes, value.GetTensorMutableData<char>());
  return value;
}

Tensor ToTensor(const std::string& name, const Ort::Value& value) {
  const auto info = value.GetTensorTypeAndShapeInfo();
  const ElementType& type = TypeFromOnnx(info.GetElementType());
  const char* data = value.GetTensorData<char>();
  return {name, &type, info.GetShape(), std::string(data, data + info.GetElementCount() * type.bytes)};
}

std::vector<Tensor> RunOnce(Ort::Session& session, const std::vector<Tensor>& inputs) {
  Ort::IoBinding binding(session);
  for (const Tensor& input : inputs) binding.BindInput(input.name.c_str(), ToValue(input));
  const std::vector<std::string> names = session.GetOutputNames();
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  for (const std::string& name : names) binding.BindOutput(name.c_str(), memory);
  session.Run(Ort::RunOptions(), binding);
  const std::vector<Ort::Value> values = binding.GetOutputValues();
  std::vector<Tensor> outputs;
  outputs.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) outputs.push_back(ToTensor(names[i], values.at(i)));
  return outputs;
}

}  // namespace

std::vector<std::vector<Tensor>> RunInOnnxRuntime(const std::string& model, const std::vector<Run>& runs,
                                                  bool with_its_optimizer) {
  static const Ort::Env kEnvironment(ORT_LOGGING_LEVEL_FATAL, "oracle");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetInterOpNumThreads(1).DisableCpuMemArena();
  options.SetGraphOptimizationLevel(with_its_optimizer ? ORT_ENABLE_ALL : ORT_DISABLE_ALL);
  try {
    Ort::Session session(kEnvironment, model.data(), model.size(), options);
    std::vector<std::vector<Tensor>> results;
    results.reserve(runs.size());
    for (const Run& run : runs) results.push_back(RunOnce(session, run.inputs));
    return results;
  } catch (const Ort::Exception& error) {
    throw Mismatch(std::string("ONNX Runtime: ") + error.what());
  }
}

}  // namespace p2o::oracle
