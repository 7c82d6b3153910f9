#include "engine/paddle/prune.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace p2o::paddle {
namespace {

using Ids = std::vector<VariableId>;

class Pruner {
 public:
  explicit Pruner(Program& program) : program_(program), definitions_(program.variables.size()) {}

  void Run() {
    Index(program_.main);
    Ids pending = program_.main.results;
    while (!pending.empty()) {
      const VariableId id = pending.back();
      pending.pop_back();
      if (!std::exchange(program_.variables[id].is_used, true)) AddNeeds(definitions_[id], pending);
    }
    Sweep(program_.main);
  }

 private:
  struct Definition {
    const Operation* operation = nullptr;
    size_t index = 0;  // Among the results, or a loop's arguments.
  };

  void Define(const Ids& ids, const Operation& operation) {
    for (size_t i = 0; i < ids.size(); ++i) definitions_[ids[i]] = {&operation, i};
  }

  void Index(const Block& block) {
    for (const Operation& operation : block.operations) {
      for (const Port& port : operation.outputs) Define(port.variables, operation);
      for (const Block& inner : operation.blocks) {
        Define(inner.arguments, operation);
        Index(inner);
      }
    }
  }

  void AddNeeds(const Definition& definition, Ids& needs) {
    const Operation* operation = definition.operation;
    if (!operation) return;
    // Many results of many operands would otherwise cost their product.
    const auto is_long = [](const Port& port) { return port.variables.size() > 1; };
    const bool has_many = operation->outputs.size() > 2 || std::ranges::any_of(operation->outputs, is_long);
    if (has_many && operation->blocks.empty() && !visited_.insert(operation).second) return;
    for (const Port& port : operation->inputs) {
      if (!operation->blocks.empty() && port.name == "init") {
        needs.push_back(port.variables[definition.index]);
      } else {
        needs.append_range(port.variables);
      }
    }
    for (const Block& block : operation->blocks) {
      if (operation->type == "while") needs.push_back(block.results.front());
      needs.push_back(block.results[definition.index + (operation->type == "while" ? 1 : 0)]);
    }
  }

  bool IsUsed(VariableId id) const { return program_.variables[id].is_used; }

  // Keeps those of the last keep.size() ids that are marked.
  static void Filter(Ids& ids, const std::vector<bool>& keep) {
    const size_t first = ids.size() - keep.size();
    size_t kept = first;
    for (size_t i = 0; i < keep.size(); ++i) {
      if (keep[i]) ids[kept++] = ids[first + i];
    }
    ids.resize(kept);
  }

  void SweepResults(Operation& operation) const {
    const bool is_loop = operation.type == "while";
    Ids& results = operation.outputs.front().variables;
    std::vector<bool> keep(results.size());
    for (size_t i = 0; i < keep.size(); ++i) {
      keep[i] = IsUsed(results[i]) || (is_loop && IsUsed(operation.blocks.front().arguments[i]));
    }
    Filter(results, keep);
    for (Block& block : operation.blocks) Filter(block.results, keep);
    if (!is_loop) return;
    Filter(operation.blocks.front().arguments, keep);
    Filter(std::ranges::find(operation.inputs, "init", &Port::name)->variables, keep);
  }

  void Sweep(Block& block) const {
    const auto has_used = [&](const Port& port) {
      return std::ranges::any_of(port.variables, [&](VariableId id) { return IsUsed(id); });
    };
    std::erase_if(block.operations, [&](const Operation& operation) {
      return std::ranges::none_of(operation.outputs, has_used);
    });
    for (Operation& operation : block.operations) {
      if (!operation.blocks.empty()) SweepResults(operation);
      for (Block& inner : operation.blocks) Sweep(inner);
    }
  }

  Program& program_;
  std::vector<Definition> definitions_;
  std::unordered_set<const Operation*> visited_;
};

}  // namespace

void Prune(Program& program) { Pruner(program).Run(); }

}  // namespace p2o::paddle
