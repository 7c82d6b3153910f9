#include "engine/paddle/legacy/defaults.h"

#include <algorithm>
#include <array>
#include <map>

#include "engine/paddle/json.h"

namespace p2o::paddle {
namespace {

using Attributes = std::vector<Attribute>;

struct Row {
  std::string_view name;
  std::string_view json;
};

constexpr auto kRows = std::to_array<Row>({
#include "engine/paddle/tables/legacy_defaults.inc"
});

// Attributes that only some releases and builds wrote, on any operator, with the values at which they do
// nothing.
constexpr std::string_view kNeutral = R"({
  "Scale_in": 1, "Scale_out": 1, "Scale_x": 1, "Scale_y": 1, "Scale_in_eltwise": 1, "Scale_weights": 1,
  "scale_in": 1, "scale_out": 1, "scale_x": 1, "scale_y": 1, "fused_output_scale": 1, "shift": 0,
  "fuse_activation_type": "", "fuse_activation_alpha": 0, "fuse_activation_beta": 0,
  "fuse_activation_scale": 1,
  "fuse_residual_connection": false, "fuse_with_relu": false, "fuse_relu_before_depthwise_conv": false,
  "fused_reshape2_shape": [], "fused_squeeze2_axes": [], "fused_unsqueeze2_axes": [],
  "fuse_activation": "", "fuse_alpha": 0, "fuse_beta": 0, "fuse_relu": false, "fuse_eltwise": false,
  "fused_reshape_X": [], "fused_reshape_Y": [], "fused_reshape_Out": [],
  "fused_transpose_X": [], "fused_transpose_Y": [], "fused_transpose_Out": [],
  "fuse_brelu": false, "fuse_brelu_threshold": 6,
  "force_fp32_output": false, "x_data_format": "", "y_data_format": ""
})";

Attributes Parse(simdjson::dom::parser& parser, std::string_view json) {
  Attributes attributes;
  for (const auto [name, value] : simdjson::dom::object(parser.parse(json.data(), json.size()))) {
    attributes.push_back({std::string(name), PlainAttribute(value), true});
  }
  return attributes;
}

const std::map<std::string_view, Attributes>& Defaults() {
  static const auto kDefaults = [] {
    simdjson::dom::parser parser;
    std::map<std::string_view, Attributes> defaults = {{"", Parse(parser, kNeutral)}};
    for (const Row& row : kRows) defaults.emplace(row.name, Parse(parser, row.json));
    return defaults;
  }();
  return kDefaults;
}

// Types drift between releases, so any numbers compare, a single one with a list of one.
std::optional<std::vector<double>> Numbers(const AttributeValue& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return std::vector{static_cast<double>(*integer)};
  if (const auto* real = std::get_if<double>(&value)) return std::vector{*real};
  if (const auto* list = std::get_if<std::vector<int64_t>>(&value))
    return std::vector<double>(list->begin(), list->end());
  if (const auto* list = std::get_if<std::vector<double>>(&value)) return *list;
  return std::nullopt;
}

// Returns false if the operation lacks the attribute.
bool Mark(Operation& operation, const Attribute& standard) {
  const auto found = std::ranges::find(operation.attributes, standard.name, &Attribute::name);
  if (found == operation.attributes.end()) return false;
  found->is_default = found->value == standard.value ||
                      (Numbers(found->value) && Numbers(found->value) == Numbers(standard.value));
  return true;
}

}  // namespace

void ApplyDefaults(Operation& operation) {
  for (const Attribute& neutral : Defaults().at("")) Mark(operation, neutral);
  const auto row = Defaults().find(operation.source_type);
  if (row == Defaults().end()) return;
  for (const Attribute& standard : row->second) {
    if (!Mark(operation, standard)) operation.attributes.push_back(standard);
  }
}

}  // namespace p2o::paddle
