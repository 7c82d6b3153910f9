#include "engine/ops/lower.h"

#include <algorithm>

#include "engine/ops/each_rank.h"
#include "engine/ops/exact_tails.h"
#include "engine/ops/raised_ranks.h"
#include "engine/ops/scope.h"
#include "engine/ops/spectral/complex_parts.h"
#include "engine/ops/varying_rank.h"

namespace p2o {
namespace {

void RequireTensor(const paddle::Variable& variable, const Type& type, std::string_view role, Scope& scope) {
  if (type.is_sequence || !type.shape || type.dtype == DType::kUndefined || IsComplex(variable.dtype)) {
    scope.Report(nullptr,
                 Error(Reason::kUnsupportedType,
                       Format("the {} {} has the type {}, which ONNX runtimes do not take", role,
                              Quoted(variable.name),
                              IsComplex(variable.dtype) ? std::string(Name(variable.dtype)) : ToString(type)),
                       "Export the model with real tensors of known rank in its place."));
  }
}

// A complex weight's bytes are already pairs of reals.
paddle::Variable AsRealWeight(paddle::Variable weight) {
  weight.dtype = PartType(weight.dtype);
  if (weight.data && IsComplex(weight.data->dtype())) {
    std::vector<int64_t> shape = weight.data->shape();
    shape.push_back(2);
    weight.data = Tensor(PartType(weight.data->dtype()), shape, weight.data->bytes());
  }
  return weight;
}

Error Stateful(const paddle::Variable& weight) {
  return {Reason::kStatefulModel,
          Format("the model updates its weight {} in every run, and an ONNX model keeps no state",
                 Quoted(weight.name)),
          "Export the model with that state as an input and an output."};
}

// Floating-point weights do not steer the graph's structure, so ones will do. Integers might, so they stay
// unknown. So do large ones once `bytes_left` is spent: a small file may declare terabytes, and quantization
// scans its weights.
Value* StandIn(const paddle::Variable& weight, const Type& type, int64_t& bytes_left, Model& model) {
  constexpr int64_t kSmallBytes = 1 << 18;
  const auto shape = type.shape ? AsNumbers(*type.shape) : std::nullopt;
  const int64_t bytes = shape && IsFloat(type.dtype) ? ByteSize(type.dtype, *shape) : INT64_MAX;
  if (bytes > std::max(bytes_left, kSmallBytes))
    return model.graph().inputs.emplace_back(model.NewValue(type));
  bytes_left -= bytes;
  const std::string one = Tensor::FromInts(type.dtype, {}, std::vector<int64_t>{1}).Load();
  return model.Constant({type.dtype, *shape, RepeatedBytes(one, bytes)}, weight.name);
}

}  // namespace

void Lower(const paddle::Program& program, const LoweringOptions& options, Model& model) {
  Scope scope(program, options, model);
  Values inputs;
  for (const paddle::VariableId id : program.main.arguments) {
    Value* input = inputs.emplace_back(model.NewValue(InRealForm(scope.DeclaredType(id))));
    input->name = scope.variable(id).name;
    if (const auto names = options.axis_names.find(input->name); names != options.axis_names.end()) {
      for (size_t axis = 0; axis < names->second.size() && input->type.shape; ++axis) {
        if (!names->second[axis].empty())
          input->type.shape->at(axis) = model.symbols().Named(names->second[axis]);
      }
    }
    RequireTensor(scope.variable(id), input->type, "input", scope);
  }
  model.graph().inputs = inputs;
  int64_t stand_in_bytes = int64_t{512} << 20;
  for (const paddle::VariableId id : program.weights) {
    if (!scope.variable(id).is_used) continue;
    const paddle::Variable weight = AsRealWeight(scope.variable(id));
    const Type type = InRealForm(scope.DeclaredType(id));
    RequireTensor(weight, type, "weight", scope);
    scope.Bind(id, weight.data ? model.Constant(*weight.data, weight.name)
                               : StandIn(weight, type, stand_in_bytes, model));
  }

  Values outputs = scope.LowerBlock(program.main, inputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const paddle::Variable& declared = scope.variable(program.main.results[i]);
    // Such as float8, which the graph holds as float32.
    const bool has_foreign_type =
        program.format == paddle::GraphFormat::kPir && declared.shape && declared.dtype == DType::kUndefined;
    if (has_foreign_type) {
      RequireTensor(declared, scope.DeclaredType(program.main.results[i]), "output", scope);
    } else if (outputs[i]) {
      outputs[i] = WithDeclaredRank(scope.builder(), outputs[i], declared);
      RequireTensor(declared, outputs[i]->type, "output", scope);
    } else {
      scope.Report(nullptr, MalformedGraph(Format("nothing produces the output {}", Quoted(declared.name))));
    }
  }
  scope.ThrowIfFailed();
  // Last, because the operator that writes a weight is often the real obstacle.
  for (const paddle::VariableId id : program.weights) {
    if (scope.variable(id).is_used && scope.variable(id).is_overwritten) throw Stateful(scope.variable(id));
  }
  model.graph().end().SetInputs(outputs);
  model.output_names = program.output_names;
  SpellOutTails(model);
  RankTrial trial(program, scope);
  WarnOfRaisedRanks(model, trial, program);
  HandleVaryingRanks(model, trial);
}

}  // namespace p2o
