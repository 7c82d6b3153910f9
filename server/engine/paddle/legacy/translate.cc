#include "engine/paddle/legacy/translate.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <utility>

#include "engine/paddle/legacy/defaults.h"
#include "engine/paddle/legacy/gradient_rows.h"
#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

const std::map<std::string_view, LegacyRow>& Rows() {
  static const auto kRows = [] {
    std::map<std::string_view, LegacyRow> rows;
    for (const LegacyRows family : {
             ControlFlowRows(),
             DetectionRows(),
             FusedRows(),
             LanguageRows(),
             LinalgRows(),
             LossRows(),
             MathRows(),
             NetworkRows(),
             QuantizationRows(),
             SequenceRows(),
             SparseRows(),
             TensorRows(),
         }) {
      for (LegacyRow row : family) {
        if (row.canonical.empty()) row.canonical = row.name;
        rows.emplace(row.name, row);
      }
    }
    return rows;
  }();
  return kRows;
}

std::string SnakeCase(std::string_view name) {
  std::string snake;
  unsigned char previous = 0;
  for (const unsigned char c : name) {
    if (std::isupper(c) && std::islower(previous)) snake += '_';
    snake += static_cast<char>(std::tolower(c));
    previous = c;
  }
  return snake;
}

void Rename(Operation& operation, std::string_view renames) {
  std::vector<Port> unnamed = std::exchange(operation.inputs, {});
  const auto add = [&](std::string name, Port& port) {
    std::vector<VariableId> variables = std::exchange(port.variables, {});
    if (!variables.empty() && !operation.FindInput(name))
      operation.inputs.push_back({std::move(name), std::move(variables)});
  };
  for (const auto word : std::views::split(renames, ' ')) {
    const std::string_view pair(word);
    const std::string_view from = pair.substr(0, pair.find(':'));
    const std::string to(pair.substr(from.size() + 1));
    if (const auto port = std::ranges::find(unnamed, from, &Port::name); port != unnamed.end())
      add(to, *port);
    for (Attribute& attribute : operation.attributes) {
      if (attribute.name == from) attribute.name = to;
    }
  }
  for (Port& port : unnamed) add(SnakeCase(port.name), port);
}

void OrderResults(Operation& operation, std::string_view order) {
  std::vector<Port> rest = std::exchange(operation.outputs, {});
  const bool has_out = std::ranges::contains(rest, "Out", &Port::name);
  for (const auto word : std::views::split(order.empty() && has_out ? "Out" : order, ' ')) {
    Port& port = operation.outputs.emplace_back(std::string(std::string_view(word)));
    if (const auto found = std::ranges::find(rest, port.name, &Port::name); found != rest.end()) {
      port.variables = std::move(found->variables);
      rest.erase(found);
    }
  }
  for (Port& port : rest) {
    if (!port.variables.empty()) operation.outputs.push_back(std::move(port));
  }
}

}  // namespace

void TranslateLegacy(Operation& operation, Release writer) {
  if (TranslateGradient(operation, writer)) return;
  const auto found = Rows().find(operation.source_type);
  if (found == Rows().end()) {
    operation.type = "unknown." + operation.source_type;
    return;
  }
  const LegacyRow& row = found->second;
  operation.type = row.canonical;
  ApplyDefaults(operation);
  Rename(operation, row.renames);
  OrderResults(operation, row.results);
  if (row.adapt) row.adapt(operation);
  if (row.adapt_to_writer) row.adapt_to_writer(operation, writer);
  ChooseFusedKernel(operation);
}

std::vector<LegacyName> LegacyNames() {
  std::vector<LegacyName> names = GradientNames();
  for (const auto& [name, row] : Rows()) names.push_back({name, row.canonical});
  return names;
}

}  // namespace p2o::paddle
