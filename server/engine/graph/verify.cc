#include "engine/graph/verify.h"

#include <set>
#include <unordered_set>

#include "engine/base/error.h"

namespace p2o {
namespace {

class Verifier {
 public:
  explicit Verifier(std::string_view stage) : stage_(stage) {}

  void Check(Graph& graph) {
    Values defined = graph.inputs;
    visible_.insert(defined.begin(), defined.end());
    for (const Node& node : graph.nodes()) {
      Require(&node.graph() == &graph, node, "belongs to another graph");
      CheckInputs(node);
      for (const auto& body : node.bodies) Check(*body);
      for (Value* output : node.outputs()) {
        Require(output->producer() == &node, node, "is not known to its result");
        Require(output->dtype() != DType::kUndefined, node, "has a result without a type");
        Require(visible_.insert(output).second, node, "defines a value again");
        defined.push_back(output);
      }
    }
    CheckInputs(graph.end());
    for (const Value* value : defined) visible_.erase(value);
  }

  void CheckUses() const {
    for (const Value* value : used_) {
      for (const Use& use : value->uses()) {
        if (!slots_.contains({use.node, use.slot}))
          throw InternalError(Format("after {}, a use is stale", stage_));
        Require(use.node->input(use.slot) == value, *use.node, "is listed as a use of another value");
      }
    }
  }

 private:
  void CheckInputs(const Node& node) {
    for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
      const Value* input = node.input(slot);
      if (!input) continue;
      Require(input->constant || visible_.contains(input), node, "uses a value that is not in scope");
      slots_.emplace(&node, slot);
      used_.insert(input);
    }
  }

  void Require(bool holds, const Node& node, std::string_view fault) const {
    if (!holds) throw InternalError(Format("after {}, a node {} {}", stage_, Quoted(node.op), fault));
  }

  std::string_view stage_;
  std::unordered_set<const Value*> visible_;
  std::unordered_set<const Value*> used_;
  std::set<std::pair<const Node*, size_t>> slots_;
};

}  // namespace

void Verify(Graph& graph, std::string_view stage) {
  Verifier verifier(stage);
  verifier.Check(graph);
  verifier.CheckUses();
}

}  // namespace p2o
