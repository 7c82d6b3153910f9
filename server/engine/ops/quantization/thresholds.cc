#include "engine/ops/quantization/thresholds.h"

#include "engine/ops/quantization/composites.h"

namespace p2o {

void NoteThresholds(const paddle::Operation& operation, const Scope& scope) {
  const paddle::Attribute* common = operation.FindAttribute("out_threshold");
  if (!common) return;
  for (const paddle::Port& port : operation.outputs) {
    const Values results = scope.Find(port.variables);
    for (size_t i = 0; i < results.size(); ++i) {
      const paddle::Attribute* note = operation.FindAttribute(Format("{}{}_threshold", port.name, i));
      if (!note && &port == operation.outputs.data() && results.size() == 1) note = common;
      const double* range = note ? std::get_if<double>(&note->value) : nullptr;
      if (range && results[i]) NoteRange(results[i], *range);
    }
  }
}

}  // namespace p2o
