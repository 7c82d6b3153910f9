#include "engine/paddle/sparse_tensors.h"

#include <utility>

namespace p2o::paddle {

void SplitSparseOperands(Operation& operation) {
  for (Port& port : std::exchange(operation.inputs, {})) {
    if ((port.name == "x" || port.name == "y") && port.variables.size() == kSparseParts) {
      operation.inputs.push_back({port.name + "_indices", {port.variables[1]}});
      operation.inputs.push_back({port.name + "_shape", {port.variables[2]}});
      port.variables.resize(1);
    }
    operation.inputs.push_back(std::move(port));
  }
}

}  // namespace p2o::paddle
