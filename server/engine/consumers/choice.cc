#include "engine/consumers/choice.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/invalid_option.h"

namespace p2o {
namespace {

// People copy versions such as "10", "v8.6" and "8.6.1.6".
TensorRtVersion ParseVersion(const std::string& given) {
  if (given.empty()) return {};
  std::string_view text = given;
  text.remove_prefix(std::min(text.find_first_not_of(" \tvV"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::vector<int> numbers;
  bool is_valid = true;
  for (const auto part : std::views::split(text, '.')) {
    const auto [end, error] = std::from_chars(part.begin(), part.end(), numbers.emplace_back());
    is_valid = is_valid && error == std::errc() && end == part.end() && numbers.back() >= 0 &&
               (numbers.back() < 100 || numbers.size() == 4);
  }
  if (!is_valid || numbers.empty() || numbers.size() > 4 || numbers.front() < 8) {
    throw InvalidOption(Format("{} is not a supported version of TensorRT", Quoted(given)),
                        "Give one from 8.0 on, as in --tensorrt-version 10.3.");
  }
  numbers.resize(4);
  return {numbers[0], numbers[1], numbers[2]};
}

void RequireBackend(bool is_given, std::string_view flag, bool is_chosen, std::string_view backend) {
  if (!is_given || is_chosen) return;
  throw InvalidOption(Format("{} is only for the backend {}", flag, backend),
                      Format("Leave it out, or pass --backend {}.", backend));
}

Target Chosen(const v1::ConvertOptions& options) {
  switch (options.backend()) {
    case v1::BACKEND_UNSPECIFIED:
    case v1::BACKEND_ONNXRUNTIME:
      return {Backend::kOnnxRuntime,
              options.fuse_quantization() ? QuantizationForm::kFused : QuantizationForm::kExact};
    case v1::BACKEND_TENSORRT: {
      const TensorRtVersion version = ParseVersion(options.tensorrt_version());
      // Version 11 has no calibrators.
      const bool is_explicit = options.explicit_quantization() || version.major >= 11;
      return {Backend::kTensorRt, is_explicit ? QuantizationForm::kTensorRt : QuantizationForm::kRangesOnly,
              version};
    }
    case v1::BACKEND_RKNN:
      return {Backend::kRknn, QuantizationForm::kRknn};
    case v1::BACKEND_OTHERS:
      return {Backend::kOthers, QuantizationForm::kRangesOnly};
    default:
      throw InvalidOption(Format("backend {} is not supported", static_cast<int>(options.backend())),
                          "Choose onnxruntime, tensorrt, rknn or others, or upgrade p2o.");
  }
}

}  // namespace

Target TargetOf(const v1::ConvertOptions& options) {
  const Target target = Chosen(options);
  const bool is_tensorrt = target.backend == Backend::kTensorRt;
  RequireBackend(!options.tensorrt_version().empty(), "--tensorrt-version", is_tensorrt, "tensorrt");
  RequireBackend(options.explicit_quantization(), "--explicit-quantization", is_tensorrt, "tensorrt");
  RequireBackend(options.fuse_quantization(), "--fuse-quantization", target.backend == Backend::kOnnxRuntime,
                 "onnxruntime");
  const bool is_read = options.opset() >= target.min_opset() && options.opset() <= target.max_opset();
  if (options.has_opset() && options.exact_opset() && !is_read) {
    throw InvalidOption(Format("{} does not read opset {}", target.name(), options.opset()),
                        Format("Choose an opset from {} to {}.", target.min_opset(), target.max_opset()));
  }
  return target;
}

int FirstOpset(const v1::ConvertOptions& options, const Target& target) {
  return options.has_opset() ? options.opset() : std::min(kDefaultOpset, target.max_opset());
}

void ResolveBackendOptions(v1::ConvertOptions& options) {
  const Target target = Chosen(options);
  if (options.backend() == v1::BACKEND_UNSPECIFIED) options.set_backend(v1::BACKEND_ONNXRUNTIME);
  if (target.backend != Backend::kTensorRt) return;
  const auto [major, minor, patch] = target.tensorrt;
  options.set_tensorrt_version(patch == 0 ? Format("{}.{}", major, minor)
                                          : Format("{}.{}.{}", major, minor, patch));
  options.set_explicit_quantization(target.form == QuantizationForm::kTensorRt);
}

}  // namespace p2o
