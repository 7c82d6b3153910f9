#include <algorithm>
#include <map>

#include "engine/base/checked_math.h"
#include "engine/base/only_errors.h"
#include "engine/consumers/choice.h"
#include "engine/options/lowering_choices.h"
#include "engine/paddle/cut.h"
#include "engine/paddle/model_files.h"
#include "engine/paddle/read_program.h"
#include "engine/pipeline/pipeline.h"
#include "engine/pipeline/translation.h"
#include "engine/report/messages.h"
#include "engine/sources/checkpoint_contents.h"

namespace p2o {
namespace {

void CountOperators(const paddle::Block& block, std::map<std::string, int64_t>& counts) {
  for (const paddle::Operation& operation : block.operations) {
    if (!operation.source_type.empty()) ++counts[Printable(operation.source_type)];
    for (const paddle::Block& inner : operation.blocks) CountOperators(inner, counts);
  }
}

v1::Inspection DescribeFile(const paddle::Program& program) {
  v1::Inspection inspection;
  inspection.set_format(ToMessage(program.format));
  for (const paddle::VariableId id : program.main.arguments)
    *inspection.add_inputs() = ToMessage(program.variables[id]);
  for (const paddle::VariableId id : program.main.results)
    *inspection.add_outputs() = ToMessage(program.variables[id]);
  std::map<std::string, int64_t> counts;
  CountOperators(program.main, counts);
  for (const auto& [name, count] : counts) {
    v1::OperatorCount& entry = *inspection.add_operators();
    entry.set_operator_(name);
    entry.set_count(count);
  }
  inspection.set_weight_count(std::ssize(program.weights));
  for (const paddle::VariableId id : program.weights) {
    const paddle::Variable& weight = program.variables[id];
    const int64_t elements = weight.shape ? std::max<int64_t>(CheckedProduct(*weight.shape), 0) : 0;
    inspection.set_weight_bytes(
        CheckedAdd(inspection.weight_bytes(), CheckedMul(elements, ByteSize(weight.dtype))));
  }
  return inspection;
}

void AddTensors(const paddle::Program& program, v1::Inspection& inspection) {
  for (const auto& [id, producer] : paddle::ListTensors(program)) {
    paddle::Variable variable = program.variables[id];
    variable.name = Printable(variable.name);
    v1::InnerTensor& entry = *inspection.add_tensors();
    *entry.mutable_tensor() = ToMessage(variable);
    entry.set_operator_(Printable(producer->ShownType()));
  }
}

// The graph that would be written knows the outputs' shapes better than the file does.
void DescribeResult(paddle::Program& program, v1::ConvertOptions options, const JobControl& control,
                    v1::Inspection& inspection) {
  // The reply has Paddle's names, and only the weights' values tell what float16 can hold.
  options.clear_renames();
  options.clear_fp16();
  options.clear_fp16_io();
  const Profile profile = ProfileOf(options);
  const SimplifyOptions simplify{
      .optimize = !options.no_optimize(), .verify = control.verify_graphs, .has_weights = false};
  const JobControl silent{.stop = control.stop};
  google::protobuf::RepeatedPtrField<v1::StageTime> times;
  Model model(control.limits, control.stop);
  const LegalModel legal = Translate(program, options, profile, simplify, Stages(silent, times), model).legal;
  Names names(*legal.model);
  for (const Problem& warning : legal.model->warnings) *inspection.add_warnings() = ToMessage(warning);
  inspection.clear_inputs();
  // Integer weights, which are unknown here, follow the real inputs.
  for (const Value* input : std::span(legal.model->graph().inputs).first(program.main.arguments.size()))
    *inspection.add_inputs() = ToMessage(input, names);
  inspection.clear_outputs();
  for (const Value* output : legal.model->graph().outputs())
    *inspection.add_outputs() = ToMessage(output, names);
  inspection.set_lowest_opset(
      Legalize(model, profile.opsets.first, /*exact=*/false, simplify, profile).opset);
}

}  // namespace

v1::Inspection Inspect(const ModelSource& source, const InspectOptions& options, const JobControl& control) {
  ValidateOptions(options.conversion);
  return OnlyErrors([&] {
    if (const auto location = CheckpointInPlaceOfModel(source))
      return InspectCheckpoint(*source.files, *location, control);
    const std::string graph = paddle::FindGraphFile(*source.files, source.graph_file);
    paddle::Program program = paddle::ReadProgram(*source.files, graph, control.limits,
                                                  CustomOperators(options.conversion), control.stop);
    v1::Inspection inspection = DescribeFile(program);
    if (options.list_tensors) AddTensors(program, inspection);
    try {
      DescribeResult(program, options.conversion, control, inspection);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kUnsupported && error.kind() != ErrorKind::kInvalidInput) throw;
      for (const Problem& problem : error.problems()) *inspection.add_problems() = ToMessage(problem);
    }
    return inspection;
  });
}

}  // namespace p2o
