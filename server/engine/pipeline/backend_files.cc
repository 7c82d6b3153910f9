#include "engine/pipeline/backend_files.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

#include "engine/base/quoting.h"
#include "engine/targets/objections.h"
#include "engine/targets/quantization/ranges.h"

namespace p2o {
namespace {

constexpr std::string_view kCacheLabel = "calibration.cache";

// A header with NV_TENSORRT_VERSION, then a line for each tensor: its name, and the bits of its float32
// scale.
std::string CalibrationCache(const std::vector<const Value*>& values, Names& names, TensorRtVersion version) {
  const int number =
      version.major * (version.major >= 10 ? 10000 : 1000) + version.minor * 100 + version.patch;
  std::string text = Format("TRT-{}-EntropyCalibration2\n", number);
  for (const Value* value : values) {
    const std::string& name = names.Of(value);
    if (!name.contains('\n'))
      text += Format("{}: {:08x}\n", name, std::bit_cast<uint32_t>(*value->range / INT8_MAX));
  }
  return text;
}

std::string RangesJson(const std::vector<const Value*>& values, Names& names) {
  std::string text;
  for (const Value* value : values)
    text += Format("{}\n  {}: {}", text.empty() ? '{' : ',', JsonString(names.Of(value)), *value->range);
  return text + "\n}\n";
}

// The least, the usual and the largest length to suggest for a free axis. The file does not say.
std::array<int64_t, 3> SuggestedLengths(int64_t axis, int64_t rank) {
  if (axis == 0) return {1, 1, 8};
  if (rank < 4) return {1, 128, 512};
  if (axis == 1) return {3, 3, 3};
  return {32, 640, 1280};
}

std::string ShapeFlags(const Graph& graph, Names& names) {
  constexpr std::array kFlags = {"--minShapes=", "--optShapes=", "--maxShapes="};
  std::string flags;
  for (size_t i = 0; i < kFlags.size(); ++i) {
    std::string list;
    for (const Value* input : graph.inputs) {
      if (input->fixed_shape()) continue;
      const std::string& name = names.Of(input);
      list += (list.empty() ? "" : ",") + (name.contains(':') ? "'" + name + "'" : name);
      for (int64_t axis = 0; axis < input->rank(); ++axis) {
        const Dim dim = input->dim(axis);
        list += Format("{}{}", axis == 0 ? ':' : 'x',
                       dim.is_number() ? dim.value() : SuggestedLengths(axis, input->rank()).at(i));
      }
    }
    if (!list.empty()) flags += " " + ShellWord(kFlags.at(i) + list);
  }
  return flags;
}

// From version 11 on, the graph alone sets each precision.
std::string PrecisionFlags(Model& model, const Target& target, const v1::ConvertOptions& options,
                           bool has_cache) {
  if (target.tensorrt.major >= 11) return "";
  bool has_pairs = false;
  ForEachNode(model.graph(), [&](const Node& node) { has_pairs = has_pairs || node.Is("DequantizeLinear"); });
  const bool is_half = options.fp16() || options.fp16_io();
  // Otherwise TensorRT chooses each layer's precision, whatever the Casts say.
  if (is_half && target.tensorrt.major >= 10 && !has_cache) return " --stronglyTyped";
  if (is_half) {
    model.Warn(
        nullptr, "BACKEND_UNSUPPORTED",
        "with a calibration cache or before version 10, TensorRT may run in float16 what stays float32 here",
        "If results overflow, use TensorRT 10 with --tensorrt-version 10.0 and --explicit-quantization, or "
        "pin those layers with trtexec's --precisionConstraints and --layerPrecisions.");
  }
  std::string flags = is_half ? " --fp16" : "";
  if (has_cache || has_pairs) flags += " --int8";
  return has_cache ? Format("{} --calib={}", flags, kCacheLabel) : flags;
}

}  // namespace

void AddBackendFiles(Model& model, Names& names, const Target& target, const v1::ConvertOptions& options,
                     Artifacts& artifacts, v1::Report& report) {
  WarnOfObjections(model, target);
  std::vector<const Value*> ranged;
  if (target.form == QuantizationForm::kRangesOnly) {
    SpreadRanges(model.graph());
    ranged = RangedValues(model.graph());
  }
  if (target.backend != Backend::kTensorRt) {
    if (!ranged.empty())
      artifacts.Add(v1::ARTIFACT_KIND_TENSOR_RANGES, "model.ranges.json", RangesJson(ranged, names));
    return;
  }
  if (!ranged.empty()) {
    WarnOfMissingRanges(model, "TensorRT runs it in float");
    artifacts.Add(v1::ARTIFACT_KIND_CALIBRATION_CACHE, std::string(kCacheLabel),
                  CalibrationCache(ranged, names, target.tensorrt));
  }
  report.set_trtexec_command(Format("trtexec --onnx={} --saveEngine=model.engine{}{}", kModelLabel,
                                    PrecisionFlags(model, target, options, !ranged.empty()),
                                    ShapeFlags(model.graph(), names)));
}

}  // namespace p2o
