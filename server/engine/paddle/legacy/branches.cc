#include "engine/paddle/legacy/branches.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "engine/paddle/single_assignment.h"

namespace p2o::paddle {
namespace {

std::optional<VariableId> OnlyInput(const Operation& operation, std::string_view name) {
  const Port* port = operation.FindInput(name);
  return port && port->variables.size() == 1 ? std::optional(port->variables.front()) : std::nullopt;
}

class Joiner {
 public:
  Joiner(Program& program, size_t operations) : program_(program) { operations_.reserve(operations); }

  void Add(Operation operation) {
    if (operation.type == "select_input" && AddSelection(operation)) return;
    if (operation.type == "if" && AddElse(operation)) return;
    Note(operation);
    operations_.push_back(std::move(operation));
  }

  std::vector<Operation> Finish() && { return std::move(operations_); }

 private:
  // An `if` that later operations may still join.
  struct Open {
    size_t index;
    VariableId condition;
    std::optional<VariableId> negation;
    std::optional<VariableId> mask;
    std::unordered_set<VariableId> read_since;
    std::unordered_set<VariableId> written_since;
  };

  VariableId Storage(VariableId id) const { return program_.variables[id].storage; }

  // Paddle 1's Switch negates a condition just before its first case.
  std::optional<VariableId> LastNegation(VariableId condition) const {
    if (operations_.empty() || operations_.back().type != "logical_not") return std::nullopt;
    const std::vector<VariableId> written = WrittenStorage(operations_.back(), program_);
    if (OnlyInput(operations_.back(), "x") != condition || written.size() != 1 ||
        written.front() == condition)
      return std::nullopt;
    return written.front();
  }

  void Note(const Operation& operation) {
    if (!operation.blocks.empty()) {
      open_.reset();
      const VariableId condition = Storage(*OnlyInput(operation, "cond"));
      const bool keeps_condition = !std::ranges::contains(WrittenStorage(operation, program_), condition);
      if (operation.type == "if" && keeps_condition)
        open_ = {.index = operations_.size(), .condition = condition, .negation = LastNegation(condition)};
      return;
    }
    if (!open_) return;
    for (const Port& port : operation.inputs) {
      for (const VariableId id : port.variables) open_->read_since.insert(Storage(id));
    }
    const std::vector<VariableId> written = WrittenStorage(operation, program_);
    for (const VariableId storage : written) {
      open_->written_since.insert(storage);
      if (open_->negation == storage) open_->negation.reset();
      if (open_->mask == storage) open_->mask.reset();
    }
    if (open_->written_since.contains(open_->condition) || written.size() != 1) return;
    if (OnlyInput(operation, "x") != open_->condition) return;
    if (operation.type == "logical_not") open_->negation = written.front();
    if (operation.type == "cast") open_->mask = written.front();
  }

  bool AddElse(Operation& second) {
    // Only the negation may stand between the two, and it moves in front, since the second body may read it.
    if (!open_ || open_->index + 2 < operations_.size() || OnlyInput(second, "cond") != open_->negation)
      return false;
    if (open_->index + 2 == operations_.size() && !open_->written_since.contains(*open_->negation))
      return false;
    Operation& first = operations_[open_->index];
    if (!first.blocks[1].operations.empty() || !second.attributes.empty()) return false;
    if (std::ranges::contains(WrittenStorage(first, program_), *open_->negation)) return false;
    first.blocks[1] = std::move(second.blocks[0]);
    Operation joined = std::move(first);
    operations_.erase(operations_.begin() + static_cast<ptrdiff_t>(open_->index));
    Note(joined);
    operations_.push_back(std::move(joined));
    return true;
  }

  bool AddSelection(const Operation& select) {
    const Port* choices = select.FindInput("x");
    const std::optional<VariableId> mask = OnlyInput(select, "mask");
    if (!choices || choices->variables.size() != 2 || !mask || select.outputs.size() != 1 ||
        select.outputs[0].variables.size() != 1) {
      return false;
    }
    const VariableId if_false = choices->variables[0];
    const VariableId if_true = choices->variables[1];
    const VariableId out = select.outputs[0].variables[0];
    const bool can_join = open_ && open_->mask == mask && !open_->written_since.contains(if_false) &&
                          !open_->written_since.contains(if_true) &&
                          !open_->written_since.contains(Storage(out)) &&
                          !open_->read_since.contains(Storage(out));
    if (!can_join) {
      open_.reset();
      operations_.push_back({.type = "if", .source_type = select.source_type, .inputs = {{"cond", {*mask}}}});
      operations_.back().blocks.resize(2);
    }
    Operation& branch = can_join ? operations_[open_->index] : operations_.back();
    branch.blocks[0].operations.push_back(Assignment(if_true, out));
    branch.blocks[1].operations.push_back(Assignment(if_false, program_.Overwrite(out)));
    return true;
  }

  Program& program_;
  std::vector<Operation> operations_;
  std::optional<Open> open_;
};

}  // namespace

void JoinBranches(Block& block, Program& program) {
  Joiner joiner(program, block.operations.size());
  for (Operation& operation : block.operations) joiner.Add(std::move(operation));
  block.operations = std::move(joiner).Finish();
}

}  // namespace p2o::paddle
