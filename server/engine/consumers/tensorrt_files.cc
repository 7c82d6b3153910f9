#include "engine/consumers/tensorrt_files.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_set>
#include <utility>

#include "engine/base/mention.h"
#include "engine/base/quoting.h"
#include "engine/onnx/names.h"

namespace p2o {
namespace {

// The cache has no quoting, and its readers split and trim its lines.
bool FitsCache(std::string_view name) {
  return IsPlainLine(name) && !name.contains(": ") && absl::StripAsciiWhitespace(name) == name;
}

std::string Tame(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isgraph(c); }, '_');
  return name;
}

void RenameUnfit(Model& model, const std::vector<const Value*>& listed) {
  Graph& graph = model.graph();
  const std::unordered_set is_listed(listed.begin(), listed.end());
  std::vector<std::pair<const Value*, std::string*>> interface;
  interface.reserve(graph.inputs.size() + graph.outputs().size());
  for (Value* input : graph.inputs) interface.emplace_back(input, &input->name);
  for (size_t i = 0; i < graph.outputs().size(); ++i)
    interface.emplace_back(graph.outputs()[i], &model.output_names[i]);
  UniqueNames taken;
  for (const auto& [value, name] : interface) taken.Take(*name);
  for (const auto& [value, name] : interface) {
    if (!is_listed.contains(value) || FitsCache(*name)) continue;
    const std::string old_name = std::exchange(*name, taken.Take(Tame(*name)));
    model.Warn(nullptr, Reason::kNameChanged,
               Format("{} is named {}, because TensorRT's cache and flags cannot hold its name",
                      Quoted(old_name), Quoted(*name)),
               Format("Use the new name, or choose another with {}.", Mention(Option::kRenames)));
  }
  ForEachNode(graph, [&](const Node& node) {
    Values values = node.outputs();
    for (const auto& body : node.bodies) values.append_range(body->inputs);
    for (Value* value : values) {
      if (!is_listed.contains(value)) continue;
      const std::string name = value->name.empty() && value->producer() ? Label(node) : value->name;
      if (!FitsCache(name)) value->name = Tame(name);
    }
  });
}

// A header with NV_TENSORRT_VERSION, then a line for each tensor: its name, and the bits of its float32
// scale.
std::string CalibrationCache(Ranged values, Names& names, Release version) {
  const int number =
      version.major * (version.major >= 10 ? 10000 : 1000) + version.minor * 100 + version.patch;
  std::string text = Format("TRT-{}-EntropyCalibration2\n", number);
  for (const Value* value : values)
    text += Format("{}: {:08x}\n", names.Of(value), std::bit_cast<uint32_t>(*value->range / INT8_MAX));
  return text;
}

// The least, the usual and the largest length to suggest for a free axis. The file does not say.
std::array<int64_t, 3> SuggestedLengths(int64_t axis, int64_t rank) {
  if (axis == 0) return {1, 1, 8};
  if (rank < 4) return {1, 128, 512};
  if (axis == 1) return {3, 3, 3};
  return {32, 640, 1280};
}

// trtexec splits its shapes at commas and quotes, and has no way to escape one.
void WarnOfUnreadableInputs(Model& model, Names& names) {
  for (const Value* input : model.graph().inputs) {
    const std::string& name = names.Of(input);
    if (input->fixed_shape() || name.find_first_of(",'") == std::string::npos) continue;
    model.Warn(nullptr, Reason::kBackendUnsupported,
               Format("trtexec cannot read the name {} in its flags for shapes", Quoted(name)),
               Format("Give the input a plain name, as with {}", Mention(Option::kRenames, name, "x")));
  }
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
std::string PrecisionFlags(Model& model, Release version, bool is_half, bool has_cache) {
  if (version.major >= 11) return "";
  bool has_pairs = false;
  ForEachNode(model.graph(), [&](const Node& node) { has_pairs = has_pairs || node.Is("DequantizeLinear"); });
  // Otherwise TensorRT chooses each layer's precision, whatever the Casts say.
  if (is_half && version.major >= 10 && !has_cache) return " --stronglyTyped";
  if (is_half) {
    model.Warn(
        nullptr, Reason::kBackendUnsupported,
        "with a calibration cache or before version 10, TensorRT may run in float16 what stays float32 here",
        Format("If results overflow, use TensorRT 10 with {} and {}, or pin those layers with trtexec's "
               "--precisionConstraints and --layerPrecisions.",
               Mention(Option::kTensorrtVersion, "10.0"), Mention(Option::kExplicitQuantization)));
  }
  std::string flags = is_half ? " --fp16" : "";
  if (has_cache || has_pairs) flags += " --int8";
  return has_cache ? Format("{} --calib={}", flags, kCacheLabel) : flags;
}

}  // namespace

void PrepareTensorRtNames(Model& model, Ranged ranged) {
  std::vector<const Value*> listed(std::from_range, ranged);
  for (const Value* input : model.graph().inputs) {
    if (input->name.contains('\0')) listed.push_back(input);  // No command can hold that.
  }
  if (!listed.empty()) RenameUnfit(model, listed);
}

SideFiles TensorRtFiles(Model& model, Names& names, Ranged ranged, Release version, bool is_half) {
  WarnOfUnreadableInputs(model, names);
  return {.calibration_cache = ranged.empty() ? "" : CalibrationCache(ranged, names, version),
          .build_command = Format("trtexec --onnx={} --saveEngine=model.engine{}{}", kModelLabel,
                                  PrecisionFlags(model, version, is_half, !ranged.empty()),
                                  ShapeFlags(model.graph(), names))};
}

}  // namespace p2o
