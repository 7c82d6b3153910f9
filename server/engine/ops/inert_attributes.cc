#include "engine/ops/inert_attributes.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace p2o {
namespace {

constexpr auto kInert = std::to_array<std::string_view>({
    // Where the operator came from.
    "op_role",
    "op_role_var",
    "op_namescope",
    "struct_name",
    "stop_gradient",
    "persistable",
    "name",
    // Where and how it runs.
    "op_device",
    "place",
    "place_type",
    "force_cpu",
    "use_cudnn",
    "use_mkldnn",
    "use_onednn",
    "use_addto",
    "exhaustive_search",
    "workspace_size_MB",
    "inplace",
    "@ENABLE_CACHE_RUNTIME_CONTEXT@",
    // The few operators that behave differently in training read this themselves.
    "is_test",
    // Notes left by a quantisation tool. The operator itself still computes in float.
    "with_quant_attr",
    "out_threshold",
    "quantization_type",
    "activation_bits",
    "weight_bits",
    "bit_length",
    "skip_quant",
    "support_int8",
    "use_quantizer",
    "mkldnn_data_type",
    "onednn_data_type",
});

// Such a tool also notes each output's range, as "Out0_threshold".
bool IsRangeNote(std::string_view name) {
  constexpr std::string_view kSuffix = "_threshold";
  return name.size() > kSuffix.size() && name.ends_with(kSuffix) &&
         std::isdigit(static_cast<unsigned char>(name[name.size() - kSuffix.size() - 1]));
}

}  // namespace

bool IsInertAttribute(std::string_view name) {
  return std::ranges::contains(kInert, name) || IsRangeNote(name);
}

}  // namespace p2o
