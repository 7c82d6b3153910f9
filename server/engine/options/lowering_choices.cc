#include "engine/options/lowering_choices.h"

#include <algorithm>
#include <cctype>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/ops/detection/padded_outputs.h"
#include "engine/ops/sequence/decoded_lengths.h"
#include "engine/options/input_shapes.h"
#include "engine/paddle/cut.h"

namespace p2o {
namespace {

bool IsForeign(unsigned char c) { return !std::isalnum(c) && c != '_' && c != '.' && c != '-'; }

void RequireName(std::string_view text, std::string_view role) {
  if (!text.empty() && std::ranges::none_of(text, IsForeign)) return;
  throw InvalidOption(Format("{} is not a valid {} for a custom operator", Quoted(text), role),
                      Format("Use letters, digits, dots, hyphens and underscores, as in {}.",
                             Mention(Option::kCustomOps, "gap", "com.example::Gap")));
}

void Erase(const paddle::Block& block, paddle::Untranslated& names) {
  for (const paddle::Operation& operation : block.operations) {
    if (operation.type.starts_with(paddle::kUntranslatedPrefix)) names.erase(operation.source_type);
    for (const paddle::Block& inner : operation.blocks) Erase(inner, names);
  }
}

}  // namespace

v1::ConvertOptions WithLoweringDefaults(v1::ConvertOptions options) {
  if (options.nms() == v1::NMS_MODE_UNSPECIFIED) options.set_nms(v1::NMS_MODE_PADDLE);
  for (v1::CustomOp& custom : *options.mutable_custom_ops()) {
    if (custom.domain().empty()) custom.set_domain("paddle");
    if (!custom.name().empty()) continue;
    custom.set_name(custom.operator_());
    std::ranges::replace_if(*custom.mutable_name(), IsForeign, '_');
  }
  return options;
}

void ValidateLoweringChoices(const v1::ConvertOptions& options) {
  if (!v1::NmsMode_IsValid(options.nms())) {
    throw InvalidOption(Format("NMS mode {} is not supported", static_cast<int>(options.nms())),
                        "Choose paddle, padded or none, or upgrade p2o.");
  }
  ValidateInputShapes(options);
  const v1::ConvertOptions resolved = WithLoweringDefaults(options);
  std::map<std::string, std::string> nodes;
  for (const v1::CustomOp& custom : resolved.custom_ops()) {
    if (custom.operator_().empty()) RequireName(custom.operator_(), "Paddle name");
    RequireName(custom.domain(), "domain");
    RequireName(custom.name(), "node name");
    if (custom.domain() == "ai.onnx" || custom.domain().starts_with("ai.onnx.")) {
      throw InvalidOption(Format("the domain {} belongs to ONNX's own operators", Quoted(custom.domain())),
                          "Give the custom operator a domain of your own.");
    }
    const std::string node = custom.domain() + "::" + custom.name();
    if (const auto [known, is_new] = nodes.emplace(custom.operator_(), node); known->second != node) {
      throw InvalidOption(Format("the custom operator {} is both {} and {}", Quoted(custom.operator_()),
                                 Quoted(known->second), Quoted(node)),
                          "Name each operator once.");
    }
  }
}

paddle::Untranslated CustomOperators(const v1::ConvertOptions& options) {
  paddle::Untranslated names;
  for (const v1::CustomOp& custom : options.custom_ops()) names.insert(custom.operator_());
  return names;
}

void LowerAsChosen(paddle::Program& program, const v1::ConvertOptions& options, Model& model) {
  const v1::ConvertOptions resolved = WithLoweringDefaults(options);
  const std::vector<paddle::VariableId> declared_inputs = program.main.arguments;
  const std::vector<std::string> lengths = ExposeDecodedLengths(program);
  if (!options.outputs().empty())
    paddle::CutAt(program, std::vector(options.outputs().begin(), options.outputs().end()));
  if (resolved.nms() == v1::NMS_MODE_NONE && !paddle::CutBeforeNms(program)) {
    model.Warn(nullptr, Reason::kOptionUnused, "the model has no multiclass_nms or matrix_nms to leave out",
               Format("Leave out {}.", Mention(Option::kNms, "none")));
  }
  LoweringOptions lowering{.padded_nms = resolved.nms() == v1::NMS_MODE_PADDED};
  for (const v1::CustomOp& custom : resolved.custom_ops())
    lowering.custom_nodes[custom.operator_()] = {custom.domain(), custom.name()};
  if (lowering.padded_nms && !ExposeDetectionCounts(program)) {
    model.Warn(nullptr, Reason::kOptionUnused, "the model has no multiclass_nms or matrix_nms to pad",
               Format("Leave out {}.", Mention(Option::kNms, "padded")));
  }
  paddle::Untranslated absent = CustomOperators(options);
  Erase(program.main, absent);
  for (const std::string& name : absent) {
    model.Warn(nullptr, Reason::kOptionUnused,
               Format("the model has no operator {} to keep as a custom node", Quoted(name)),
               "Spell it as an inspection lists it. Branches and loops cannot be kept.");
  }
  LowerWithInputShapes(program, options, declared_inputs, std::move(lowering), model);
  if (options.outputs().empty()) DropLoneLengths(model, lengths);
}

}  // namespace p2o
