#include "cli/flag_spelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "engine/base/error.h"
#include "engine/base/quoting.h"
#include "engine/report/respelling.h"

namespace p2o::cli {
namespace {

struct Spelling {
  std::string_view option;
  std::string_view flag;
};

// Every other flag is the option's name with hyphens.
constexpr auto kIrregular = std::to_array<Spelling>({
    {"checkpoint", "--weights"},
    {"custom_ops", "--custom-op"},
    {"input_shapes", "--input-shape"},
    {"list_tensors", "--tensors"},
    {"only_weights", "--only"},
    {"params_file", "--params"},
    {"renames", "--rename"},
});

// That command takes our flags for the rest.
constexpr auto kOfPaddle2Onnx = std::to_array<Spelling>({
    {"backend", "--deploy_backend"},
    {"custom_ops", "--custom_ops"},
    {"exact_opset", "--enable_auto_update_opset False"},
    {"external_data_name", "--external_filename"},
    {"fp16", "--export_fp16_model True"},
    {"input_shapes", "--input_shape_dict"},
    {"no_check", "--enable_onnx_checker False"},
    {"no_optimize", "--enable_optimization False"},
    {"opset", "--opset_version"},
    {"output", "--save_file"},
    {"params_file", "--params_filename"},
});

std::optional<std::string> FlagIn(std::span<const Spelling> table, std::string_view option) {
  const auto found = std::ranges::find(table, option, &Spelling::option);
  return found == table.end() ? std::nullopt : std::optional<std::string>(found->flag);
}

std::string OwnFlag(const TextPiece& mention) {
  const auto& [text, option, values] = mention;
  if (option.empty()) return values.empty() ? "" : OfferedName(values.front());
  std::string flag = FlagIn(kIrregular, option).value_or("--" + absl::StrReplaceAll(option, {{"_", "-"}}));
  if (values.empty()) return flag;
  const auto append_item = [](std::string* list, const std::string& name) { *list += FlagItem(name); };
  if (values.size() == 1 || option == "outputs")
    return ShellFlag(flag, absl::StrJoin(values, ",", append_item));
  const std::string entry =
      FlagItem(values[0]) + "=" + (option == "renames" ? FlagItem(values[1]) : values[1]);
  return ShellFlag(flag, entry) + (values[1].empty() ? "''" : "");
}

// It needs no escape in a Python literal, and may name a node.
bool IsSimple(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '.'; });
}

std::string Paddle2OnnxFlag(const TextPiece& mention) {
  const auto& [text, option, values] = mention;
  const std::optional<std::string> flag = FlagIn(kOfPaddle2Onnx, option);
  if (!flag) return OwnFlag(mention);
  if (values.empty()) return *flag;
  if (!IsSimple(values[0])) return OwnFlag(mention);
  if (option == "input_shapes" && values.size() == 2)
    return ShellFlag(*flag, Format(R"({{"{}": [{}]}})", values[0], values[1]));
  if (values.size() > 1) return OwnFlag(mention);
  return ShellFlag(*flag, option == "custom_ops" ? Format(R"({{"{0}": "{0}"}})", values[0]) : values[0]);
}

}  // namespace

void SpellAsFlags(v1::Problem& problem, Dialect dialect) {
  Respell(problem, dialect == Dialect::kPaddle2Onnx ? Paddle2OnnxFlag : OwnFlag);
}

}  // namespace p2o::cli
