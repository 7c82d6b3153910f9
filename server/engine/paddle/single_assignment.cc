#include "engine/paddle/single_assignment.h"

#include <algorithm>
#include <unordered_map>

#include "engine/base/cancellation.h"
#include "engine/base/error.h"
#include "engine/paddle/tally.h"

namespace p2o::paddle {
namespace {

void CollectWrites(const Operation& operation, const Program& program, std::vector<VariableId>& written) {
  for (const Port& port : operation.outputs) {
    for (const VariableId id : port.variables) written.push_back(program.variables[id].storage);
  }
  for (const Block& block : operation.blocks) {
    for (const Operation& inner : block.operations) CollectWrites(inner, program, written);
  }
}

std::vector<VariableId>& PortNamed(std::vector<Port>& ports, std::string_view name) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  return (found == ports.end() ? ports.emplace_back(std::string(name)) : *found).variables;
}

// A write gives a new variable to each branch and loop between it and its buffer, so a file may ask for far
// more of them than it holds.
void CountCarried(const Block& block, int depth, const Program& program, Tally& tally) {
  for (const Operation& operation : block.operations) {
    if (operation.blocks.empty()) continue;
    const int64_t carried =
        std::ranges::count_if(WrittenStorage(operation, program),
                              [&](VariableId storage) { return program.variables[storage].depth <= depth; });
    tally.Add(Total::kVariables, carried * (operation.type == "while" ? 2 : 1));
    for (const Block& inner : operation.blocks) CountCarried(inner, depth + 1, program, tally);
  }
}

class Renamer {
 public:
  Renamer(Program& program, const std::stop_token& stop)
      : program_(program), stop_(stop), latest_(program.variables.size()) {}

  void Rename(Block& block, int depth) {
    for (const VariableId id : block.arguments) Write(id);
    for (Operation& operation : block.operations) {
      ThrowIfCancelled(stop_);
      if (!operation.blocks.empty()) MakeWritesExplicit(operation, depth);
      for (Port& port : operation.inputs) Read(port.variables);
      for (Block& inner : operation.blocks) RenameInner(inner, operation, depth);
      for (const Port& port : operation.outputs) {
        for (const VariableId id : port.variables) Write(id);
      }
    }
    Read(block.results);
  }

 private:
  VariableId Storage(VariableId id) const { return program_.variables[id].storage; }

  VariableId Latest(VariableId id) const {
    const auto found = latest_.find(Storage(id));
    return found == latest_.end() ? Storage(id) : found->second;
  }

  void Read(std::vector<VariableId>& ids) const {
    for (VariableId& id : ids) id = Latest(id);
  }

  void Write(VariableId id) { latest_[Storage(id)] = id; }

  // Every outer buffer that the block writes is a result by now, so restoring those undoes the block.
  void RenameInner(Block& inner, Operation& owner, int depth) {
    std::vector<VariableId> before = PortNamed(owner.outputs, "out");
    Read(before);
    Rename(inner, depth + 1);
    for (const VariableId id : before) Write(id);
  }

  void MakeWritesExplicit(Operation& operation, int depth) {
    std::vector<VariableId> listed = PortNamed(operation.outputs, "out");
    std::ranges::sort(listed);
    for (const VariableId storage : WrittenStorage(operation, program_)) {
      if (program_.variables[storage].depth > depth || std::ranges::binary_search(listed, storage)) continue;
      PortNamed(operation.outputs, "out").push_back(program_.Overwrite(storage));
      for (Block& block : operation.blocks) block.results.push_back(storage);
      if (operation.type != "while") continue;
      PortNamed(operation.inputs, "init").push_back(storage);
      operation.blocks.front().arguments.push_back(program_.Overwrite(storage));
    }
    const size_t count = PortNamed(operation.outputs, "out").size();
    const auto fits = [&](const Block& block) {
      if (operation.type == "if") return block.arguments.empty() && block.results.size() == count;
      return block.arguments.size() == count && block.results.size() == count + 1 &&
             PortNamed(operation.inputs, "init").size() == count;
    };
    if (!std::ranges::all_of(operation.blocks, fits)) {
      throw MalformedGraph(Format("the blocks of {} do not fit its operands and results", operation.type));
    }
  }

  Program& program_;
  const std::stop_token& stop_;
  std::unordered_map<VariableId, VariableId> latest_;
};

}  // namespace

void ToSingleAssignment(Program& program, const Limits& limits, const std::stop_token& stop) {
  Tally tally(limits);
  CountCarried(program.main, 0, program, tally);
  Renamer(program, stop).Rename(program.main, 0);
}

std::vector<VariableId> WrittenStorage(const Operation& operation, const Program& program) {
  std::vector<VariableId> written;
  CollectWrites(operation, program, written);
  std::ranges::sort(written);
  written.erase(std::ranges::unique(written).begin(), written.end());
  return written;
}

}  // namespace p2o::paddle
