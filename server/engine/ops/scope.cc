#include "engine/ops/scope.h"

#include <algorithm>
#include <stdexcept>

#include "engine/base/cancellation.h"
#include "engine/base/mention.h"
#include "engine/base/valid_utf8.h"
#include "engine/ops/custom_node.h"
#include "engine/ops/each_rank.h"
#include "engine/ops/lowering.h"
#include "engine/ops/quantization/thresholds.h"
#include "engine/ops/registry.h"
#include "engine/ops/spectral/by_parts.h"
#include "engine/ops/spectral/complex_parts.h"
#include "engine/paddle/untranslated.h"

namespace p2o {
namespace {

Error UnknownOperator(const paddle::Operation& operation) {
  return {Reason::kUnsupportedOperator, Format("unsupported operator {}", Printable(operation.source_type)),
          Format("Export the model without it, or keep it as a custom node: {}",
                 Mention(Option::kCustomOps, operation.source_type))};
}

bool HasComplex(const std::vector<paddle::Port>& ports, const paddle::Program& program) {
  return std::ranges::any_of(ports, [&](const paddle::Port& port) {
    return std::ranges::any_of(port.variables,
                               [&](auto id) { return IsComplex(program.variables[id].dtype); });
  });
}

bool HasNoRank(const Value* value) { return value && !value->type.shape; }

// Where branches or passes disagree on a rank, the file's is true of only some runs. So it is further on.
bool MayVaryInRank(const paddle::Operation& operation, const Scope& scope) {
  return !operation.blocks.empty() || std::ranges::any_of(operation.inputs, [&](const paddle::Port& port) {
    return std::ranges::any_of(scope.Find(port.variables), HasNoRank);
  });
}

// The error with the operator's name in front.
Error InOperator(const paddle::Operation& operation, const Error& error) {
  Problem problem = error.problems().front();
  if (problem.reason != Reason::kUnsupportedOperator) {
    problem.message = Format("operator {}: {}", Printable(operation.ShownType()), problem.message);
  }
  return Error({problem});
}

Values Run(const Lowering& lowering, const paddle::Operation& operation, Scope& scope) {
  const Op op(operation, scope);
  Values values;
  try {
    values = lowering.lower(op, scope.builder());
  } catch (const std::out_of_range&) {
    throw MalformedGraph("one of its lists is too short");
  }
  if (const std::vector<std::string> unread = op.Unread(); !unread.empty()) {
    std::string names;
    for (const std::string& name : unread) names += (names.empty() ? "" : ", ") + name;
    throw Unsupported(Format("its {} {} not supported", names, unread.size() == 1 ? "is" : "are"));
  }
  return values;
}

}  // namespace

Scope::Scope(const paddle::Program& program, const LoweringOptions& options, Model& model)
    : program_(program),
      options_(options),
      builder_(model),
      values_(program.variables.size()),
      ranks_(program) {}

Type Scope::DeclaredType(paddle::VariableId id) const {
  const paddle::Variable& declared = variable(id);
  Type type{.dtype = declared.dtype, .is_sequence = declared.is_array};
  if (declared.shape && !declared.is_array && std::ssize(*declared.shape) <= kMaxRank) {
    type.shape = builder_.model().symbols().FromDeclared(*declared.shape);
  }
  return type;
}

Values Scope::Find(std::span<const paddle::VariableId> ids) const {
  Values values;
  for (const paddle::VariableId id : ids) values.push_back(values_[id]);
  return values;
}

Value* Scope::Require(paddle::VariableId id) const {
  if (!values_[id])
    throw MalformedGraph(Format("it reads {}, which nothing produces", Quoted(variable(id).name)));
  return values_[id];
}

Values Scope::LowerBlock(const paddle::Block& block, const Values& arguments) {
  CountLowering(block);
  for (size_t i = 0; i < block.arguments.size(); ++i) Bind(block.arguments[i], arguments.at(i));
  const Origin* const outer = builder_.origin();
  for (const paddle::Operation& operation : block.operations) Lower(operation);
  builder_.set_origin(outer);
  return Find(block.results);
}

// A loop's body is lowered again until its types settle, and so for each round of the loops around it.
void Scope::CountLowering(const paddle::Block& block) {
  constexpr int64_t kFreeRepeats = 50'000;
  constexpr int64_t kRepeatsOfEach = 64;
  (lowered_blocks_.insert(&block).second ? lowered_once_ : lowered_again_) +=
      1 + std::ssize(block.operations) + std::ssize(block.arguments);
  if (lowered_again_ > kFreeRepeats + kRepeatsOfEach * lowered_once_) {
    throw Error(Reason::kLimitExceeded,
                Format("the shapes in the model's loops have not settled after {} tries of each operator",
                       kRepeatsOfEach),
                "Export the model with fewer nested loops, or with loop variables that keep their shapes.");
  }
}

// One operand stands for a whole array, so the limit on operands does not see this.
void Scope::CountJoined(const Value* joined) {
  constexpr int64_t kFreeElements = 1 << 18;
  constexpr int64_t kElementsForEach = 16;
  joined_elements_ += joined->producer() ? std::ssize(joined->producer()->inputs()) : 0;
  if (joined_elements_ > kFreeElements + kElementsForEach * lowered_once_) {
    throw Error(Reason::kLimitExceeded,
                Format("the model joins its lists of tensors so often that it takes more than {} elements",
                       kFreeElements + kElementsForEach * lowered_once_),
                "Export the model so that it joins each list once, and slices the result.");
  }
}

void Scope::Lower(const paddle::Operation& operation) {
  ThrowIfCancelled(builder_.model().stop());
  const auto results = FlatResults(operation);
  const auto first =
      std::ranges::find_if(results, [&](const auto& id) { return id && variable(*id).is_used; });
  const Origin* origin = builder_.model().NewOrigin({operation.ShownType(), AsUtf8(variable(**first).name)});
  builder_.set_origin(origin);
  failures_.erase(&operation);
  try {
    Values values = LowerAtEachRank(operation, *this);
    if (ranks_.Concerns(operation)) {
      Values operands;
      for (const paddle::Port& port : operation.inputs) operands.append_range(Find(port.variables));
      ranks_.Review(operation, operands, values, builder_);
    }
    if (operation.type == "array_to_tensor") CountJoined(values.front());
    const bool may_vary = std::ranges::any_of(values, HasNoRank) && MayVaryInRank(operation, *this);
    for (size_t i = 0; i < results.size(); ++i) {
      if (!results[i] || !variable(*results[i]).is_used) continue;
      Value* value = i < values.size() ? values[i] : nullptr;
      // Control flow may pass on a variable that nothing has written.
      if (!value && operation.type != "assign" && operation.blocks.empty()) {
        throw Unsupported(Format("its result {} is used, and is not supported", i));
      }
      Bind(*results[i], value && !(may_vary && HasNoRank(value)) ? Adopt(value, *results[i]) : value);
    }
    NoteThresholds(operation, *this);
  } catch (const Error& error) {
    const ErrorKind kind = error.kind();
    if (kind == ErrorKind::kCancelled || kind == ErrorKind::kLimitExceeded || kind == ErrorKind::kIo) throw;
    failures_.emplace(&operation, Failure{reports_++, origin, InOperator(operation, error)});
    for (const auto& id : results) {
      if (id) Bind(*id, builder_.model().NewValue(InRealForm(DeclaredType(*id))));
    }
  }
}

Values Scope::RunLowering(const paddle::Operation& operation) {
  if (operation.type.starts_with(paddle::kUntranslatedPrefix))
    return LowerAsCustomNode(operation, options_.custom_nodes.at(operation.source_type), *this);
  const bool is_complex = HasComplex(operation.inputs, program_) || HasComplex(operation.outputs, program_);
  const Lowering* lowering = FindLowering(is_complex ? "complex." + operation.type : operation.type);
  if (const Lowering* real = lowering ? nullptr : FindLowering(operation.type)) {
    if (!WorksByParts(operation.type)) throw Unsupported("complex numbers are not supported");
    return LowerByParts(operation, *this,
                        [&](const paddle::Operation& part) { return Run(*real, part, *this); });
  }
  if (!lowering) throw UnknownOperator(operation);
  return Run(*lowering, operation, *this);
}

Value* Scope::Adopt(Value* value, paddle::VariableId id) {
  const paddle::Variable& declared = variable(id);
  if (!value->type.is_sequence && !IsComplex(declared.dtype)) {
    if (!value->type.shape && declared.shape && std::ssize(*declared.shape) <= kMaxRank) {
      value->type.shape =
          builder_.model().symbols().FromDeclared(std::vector<int64_t>(declared.shape->size(), -1));
    }
    const bool was_vector = program_.scalars_are_vectors && declared.shape == std::vector<int64_t>{1};
    if (was_vector && value->rank() == 0) value = builder_.AsVector(value);
  }
  if (value->name.empty() && value->producer()) value->name = declared.name;
  return value;
}

void Scope::Report(const Origin* origin, const Error& error) {
  failures_.emplace(nullptr, Failure{reports_++, origin, error});
}

void Scope::ThrowIfFailed() const {
  if (failures_.empty()) return;
  std::map<int64_t, const Failure*> in_order;
  for (const auto& [operation, failure] : failures_) in_order.emplace(failure.order, &failure);
  std::vector<Problem> problems;
  for (const auto& [order, failure] : in_order) {
    // After a failure, types are only guesses, and so are the contradictions between them.
    if (problems.empty() || failure->error.kind() == ErrorKind::kUnsupported)
      AddProblem(problems, failure->origin, failure->error.problems().front());
  }
  throw Error(std::move(problems));
}

std::vector<std::optional<paddle::VariableId>> FlatResults(const paddle::Operation& operation) {
  std::vector<std::optional<paddle::VariableId>> results;
  for (const paddle::Port& port : operation.outputs) {
    if (port.variables.empty()) results.emplace_back();
    results.append_range(port.variables);
  }
  return results;
}

}  // namespace p2o
