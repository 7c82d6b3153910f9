#include "engine/paddle/loops.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace p2o::paddle {
namespace {

using Ids = std::vector<VariableId>;

// What the assignments of a block are copies of.
class Copies {
 public:
  explicit Copies(const Block& block) {
    for (const Operation& operation : block.operations) {
      const Port* from = operation.FindInput("x");
      if (operation.type != "assign" || !from || operation.outputs.empty()) continue;
      const VariableId original = Original(from->variables.front());
      for (const VariableId to : operation.outputs.front().variables) originals_[to] = original;
    }
  }

  VariableId Original(VariableId id) const {
    const auto found = originals_.find(id);
    return found == originals_.end() ? id : found->second;
  }

 private:
  std::unordered_map<VariableId, VariableId> originals_;
};

// Adds to `before` the assignments that take the place of what the loop no longer carries.
void Hoist(Operation& loop, std::vector<Operation>& before) {
  Block& body = loop.blocks.front();
  const Copies copies(body);
  Ids& initial = std::ranges::find(loop.inputs, "init", &Port::name)->variables;
  Ids& results = loop.outputs.front().variables;
  constexpr VariableId kGone = UINT32_MAX;
  for (auto i = std::ssize(initial) - 1; i >= 0; --i) {
    if (copies.Original(body.results[i + 1]) != body.arguments[i]) continue;
    before.push_back(Assignment(initial[i], body.arguments[i]));
    before.push_back(Assignment(initial[i], results[i]));
    initial[i] = results[i] = body.arguments[i] = body.results[i + 1] = kGone;
  }
  for (Ids* ids : {&initial, &results, &body.arguments, &body.results}) std::erase(*ids, kGone);
}

}  // namespace

void HoistUnchanged(Block& block) {
  std::vector<Operation> operations = std::exchange(block.operations, {});
  block.operations.reserve(operations.size());
  for (Operation& operation : operations) {
    for (Block& inner : operation.blocks) HoistUnchanged(inner);
    if (operation.type == "while") Hoist(operation, block.operations);
    block.operations.push_back(std::move(operation));
  }
}

void NoteStackedArrays(Block& block) {
  const Copies copies(block);
  std::unordered_set<VariableId> stacked;
  for (const Operation& operation : block.operations) {
    const Attribute* stacks =
        operation.type == "array_to_tensor" ? operation.FindAttribute("use_stack") : nullptr;
    const Port* array = operation.FindInput("x");
    if (stacks && array && stacks->value == AttributeValue(int64_t{1}))
      stacked.insert(copies.Original(array->variables.front()));
  }
  for (Operation& operation : block.operations) {
    for (Block& inner : operation.blocks) NoteStackedArrays(inner);
    if (operation.type != "while") continue;
    const Ids& results = operation.outputs.front().variables;
    std::vector<int64_t> places;
    for (int64_t i = 0; i < std::ssize(results); ++i) {
      if (stacked.contains(results[i])) places.push_back(i);
    }
    operation.Set("stacked_results", std::move(places));
  }
}

}  // namespace p2o::paddle
