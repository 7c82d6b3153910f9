#include "engine/onnx/names.h"

#include "engine/base/valid_utf8.h"

namespace p2o {

std::string FreeLengthName(const std::string& tensor, int64_t axis) {
  return Format("{}_dim{}", tensor, axis);
}

Names::Names(Model& model) {
  NameNodes(model.graph());
  const Graph& graph = model.graph();
  values_.reserve(2 * graph.nodes().size());
  for (const Value* input : graph.inputs) {
    for (const Dim length : input->shape()) {
      if (const std::string_view name = model.symbols().NameOf(length); !name.empty())
        NameLength(length, std::string(name));
    }
  }
  for (const Value* input : graph.inputs) NameInterface(input, input->name);
  for (size_t i = 0; i < graph.outputs().size(); ++i) {
    const std::string& wanted = model.output_names[i];
    NameInterface(graph.outputs()[i], wanted);
    if (const std::string& given = Of(graph.outputs()[i]); given != wanted) {
      model.Warn(nullptr, Reason::kOutputRenamed,
                 Format("output {} is named {}, because {} is taken", i, Quoted(given), Quoted(wanted)),
                 "ONNX allows each name once. Fetch the output by its new name, or by position.");
    }
  }
}

void Names::NameLength(Dim symbol, const std::string& wanted) {
  if (!symbols_.contains(symbol.value())) symbols_[symbol.value()] = length_names_.Take(wanted);
}

void Names::NameInterface(const Value* value, const std::string& wanted) {
  if (values_.contains(value)) return;
  const std::string& name = values_[value] = value_names_.Take(AsUtf8(wanted));
  for (int64_t axis = 0; axis < value->rank(); ++axis) {
    if (value->dim(axis).is_symbol()) NameLength(value->dim(axis), FreeLengthName(name, axis));
  }
}

const std::string& Names::Of(const Value* value) {
  const auto [entry, is_new] = values_.try_emplace(value);
  if (!is_new) return entry->second;
  if (!value->name.empty()) return entry->second = value_names_.Take(AsUtf8(value->name));
  if (value->producer()) return entry->second = value_names_.Take(Label(*value->producer()));
  return entry->second = value_names_.Take(value->constant ? "constant" : "loop_input");
}

std::string Names::Of(Dim symbol) const {
  const auto found = symbols_.find(symbol.value());
  return found == symbols_.end() ? "" : found->second;
}

}  // namespace p2o
