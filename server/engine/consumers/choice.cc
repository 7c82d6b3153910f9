#include "engine/consumers/choice.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/consumers/profiles.h"

namespace p2o {
namespace {

struct Consumer {
  v1::Backend backend;
  std::string_view word;
  Profile (*profile)(const ConsumerOptions&);
};

// The first is the default.
constexpr auto kConsumers = std::to_array<Consumer>({
    {v1::BACKEND_ONNXRUNTIME, "onnxruntime", OnnxRuntimeProfile},
    {v1::BACKEND_TENSORRT, "tensorrt", TensorRtProfile},
    {v1::BACKEND_RKNN, "rknn", RknnProfile},
    {v1::BACKEND_OTHERS, "others", OthersProfile},
    {v1::BACKEND_OPENVINO, "openvino", OpenVinoProfile},
    {v1::BACKEND_OPENCV, "opencv", OpenCvProfile},
});

const Consumer& ConsumerOf(v1::Backend backend) {
  if (backend == v1::BACKEND_UNSPECIFIED) return kConsumers.front();
  const auto* found = std::ranges::find(kConsumers, backend, &Consumer::backend);
  if (found != kConsumers.end()) return *found;
  std::string words;
  for (const Consumer& consumer : kConsumers) words += Format("{}, ", consumer.word);
  throw InvalidOption(Format("backend {} is not supported", static_cast<int>(backend)),
                      Format("Choose among {}or upgrade p2o.", words));
}

}  // namespace

std::vector<v1::Backend> Backends() {
  return {std::from_range, kConsumers | std::views::transform(&Consumer::backend)};
}

Profile ProfileOf(const v1::ConvertOptions& options) {
  const Consumer& consumer = ConsumerOf(options.backend());
  const auto require = [&](bool is_given, Option option, v1::Backend backend) {
    if (!is_given || consumer.backend == backend) return;
    const std::string_view word = ConsumerOf(backend).word;
    throw InvalidOption(Format("{} is only for the backend {}", Mention(option), word),
                        Format("Leave it out, or pass {}.", Mention(Option::kBackend, word)));
  };
  require(!options.tensorrt_version().empty(), Option::kTensorrtVersion, v1::BACKEND_TENSORRT);
  require(options.explicit_quantization(), Option::kExplicitQuantization, v1::BACKEND_TENSORRT);
  require(options.fuse_quantization(), Option::kFuseQuantization, v1::BACKEND_ONNXRUNTIME);
  Profile profile = consumer.profile({.tensorrt_version = options.tensorrt_version(),
                                      .explicit_quantization = options.explicit_quantization(),
                                      .fuse_quantization = options.fuse_quantization(),
                                      .is_half = options.fp16() || options.fp16_io()});
  if (options.has_opset() && options.exact_opset() && !profile.opsets.Has(options.opset())) {
    throw InvalidOption(Format("{} does not read opset {}", profile.name, options.opset()),
                        Format("Choose an opset from {} to {}.", profile.opsets.first, profile.opsets.last));
  }
  return profile;
}

void ResolveConsumerOptions(const Profile& profile, v1::ConvertOptions& options) {
  options.set_backend(ConsumerOf(options.backend()).backend);
  if (options.backend() != v1::BACKEND_TENSORRT) return;
  const auto [major, minor, patch] = profile.versions.first;
  options.set_tensorrt_version(patch == 0 ? Format("{}.{}", major, minor)
                                          : Format("{}.{}.{}", major, minor, patch));
  options.set_explicit_quantization(profile.quantization.form == QuantizationForm::kLayerInputs);
}

}  // namespace p2o
