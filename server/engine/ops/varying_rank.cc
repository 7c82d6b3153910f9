#include "engine/ops/varying_rank.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "engine/base/mention.h"
#include "engine/graph/traits.h"
#include "engine/ops/other_ranks.h"
#include "engine/ops/possible_shapes.h"
#include "engine/ops/sequence/elements.h"

namespace p2o {
namespace {

// A dead node, which says that something was lowered for its operand's declared rank.
constexpr std::string_view kReliance = "ReliesOnRank";

bool Varies(const Node& node) {
  if (!node.Is("Squeeze")) return false;
  // Without axes, its result has a rank only because the file declares one.
  if (!node.input(1)) return node.output()->type.shape.has_value();
  if (!node.origin->op.starts_with("squeeze")) return false;
  const std::vector<int64_t> axes = node.input(1)->AsInts().value();
  return std::ranges::any_of(axes, [&](int64_t axis) { return !node.input(0)->dim(axis).is_number(); });
}

// The squeeze whose shape `x` has, whatever the rank, or null.
const Node* SqueezeBehind(const Value* x) {
  constexpr int kMostSteps = 8;
  for (int step = 0; step < kMostSteps && x && x->producer(); ++step, x = ShapeDonor(x)) {
    if (Varies(*x->producer())) return x->producer();
  }
  return nullptr;
}

// For each axis of the operand, whether Paddle drops it in this run.
Value* DroppedAxes(Builder& b, const Node& squeeze) {
  Value* x = squeeze.input(0);
  if (!squeeze.input(1)) return b.Equal(b.ShapeOf(x), 1);
  std::vector<int64_t> dropped_lengths(x->rank(), -1);
  const std::vector<int64_t> axes = squeeze.input(1)->AsInts().value();
  for (const int64_t axis : axes) dropped_lengths[axis] = 1;
  return b.Equal(b.ShapeOf(x), b.Ints(dropped_lengths));
}

bool Measures(const paddle::Operation& operation) {
  return operation.type == "shape" || operation.type == "shape64";
}

// These may return their operand, as others do only for its declared shape.
bool MayCopy(const paddle::Operation& operation) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"assign", "cast", "dropout", "memcpy", "memcpy_d2h", "scale", "share_data"});
  return std::ranges::contains(kTypes, operation.type);
}

bool PicksOne(const paddle::Operation& operation) {
  const paddle::Attribute* dropped = operation.FindAttribute("decrease_axis");
  const auto* axes = dropped ? std::get_if<std::vector<int64_t>>(&dropped->value) : nullptr;
  return (operation.type == "slice" && axes && !axes->empty()) || operation.type == "gather" ||
         operation.type == "numel";
}

bool HasResultAmong(const paddle::Operation& operation, const std::vector<bool>& marked) {
  return std::ranges::any_of(operation.outputs, [&](const paddle::Port& port) {
    return std::ranges::any_of(port.variables, [&](paddle::VariableId id) { return marked[id]; });
  });
}

// The variables of which more than one number is read. A shape among them must have a known length.
void NoteLists(const paddle::Block& block, std::vector<bool>& is_list) {
  for (const paddle::Operation& operation : std::views::reverse(block.operations)) {
    for (const paddle::Block& inner : operation.blocks) NoteLists(inner, is_list);
    if (PicksOne(operation) || (MayCopy(operation) && !HasResultAmong(operation, is_list))) continue;
    for (const paddle::Port& port : operation.inputs) {
      for (const paddle::VariableId id : port.variables) is_list[id] = true;
    }
  }
}

// A read in a branch does not count for a variable from outside, as a length may decide against that branch.
// `depths` holds the number of branches around each variable.
void NoteReads(const paddle::Block& block, int depth, const std::vector<bool>& is_list,
               std::vector<int>& depths, std::vector<bool>& is_read) {
  const auto note = [&](const std::vector<paddle::VariableId>& ids) {
    for (const paddle::VariableId id : ids) is_read[id] = is_read[id] || depths[id] == depth;
  };
  for (const paddle::VariableId id : block.arguments) depths[id] = depth;
  for (const paddle::Operation& operation : block.operations) {
    for (const paddle::Block& inner : operation.blocks)
      NoteReads(inner, depth + (operation.type == "if" ? 1 : 0), is_list, depths, is_read);
    for (const paddle::Port& port : operation.inputs) {
      if (Measures(operation) ? HasResultAmong(operation, is_list) : operation.type != "numel")
        note(port.variables);
    }
    for (const paddle::Port& port : operation.outputs) {
      for (const paddle::VariableId id : port.variables) depths[id] = depth;
    }
  }
  note(block.results);
}

// If only bodies read a squeeze's elements, each gets its own, which fails only when that body runs. Returns
// those.
std::vector<Node*> MoveIntoBodies(Model& model, const Node& squeeze) {
  const std::vector uses(std::from_range, squeeze.output()->uses());
  const auto is_beside = [&](const Use& use) { return &use.node->graph() == &squeeze.graph(); };
  const auto reads_here = [&](const Use& use) {
    return is_beside(use) && !Has(*use.node, Trait::kReadsOnlyShape);
  };
  if (std::ranges::any_of(uses, reads_here)) return {};
  std::vector<Node*> moved;
  std::unordered_map<const Graph*, Value*> copies;
  for (const Use& use : uses) {
    if (is_beside(use)) continue;
    Graph& body = use.node->graph();
    Value*& copy = copies[&body];
    if (!copy) {
      Builder b(model, body.nodes().empty() ? body.end() : body.nodes().front());
      b.set_origin(squeeze.origin);
      copy = b.Emit("Squeeze", squeeze.inputs());
      copy->type = squeeze.output()->type;
      moved.push_back(copy->producer());
    }
    use.node->SetInput(use.slot, copy);
  }
  return moved;
}

// From the last axis, so that the earlier ones keep their places whatever happens.
Value* SqueezeIfOne(Builder& b, const Node& squeeze) {
  Value* const x = squeeze.input(0);
  Value* result = x;
  const std::vector<int64_t> axes = squeeze.input(1)->AsInts().value();
  for (const int64_t axis : std::views::reverse(axes)) {
    const auto drop = [&] { return b.Emit("Squeeze", {result, b.Ints({axis})}); };
    result = b.If(b.Equal(b.Length(x, axis), 1), drop, [&] { return result; }).front();
  }
  result->type.shape = b.model().symbols().FromDeclared(std::vector<int64_t>(squeeze.output()->rank(), -1));
  return result;
}

// Hands the result on through a node that fails at run time if its shape has another length than the declared
// one. The result itself loses its rank, so that no pass takes that node for needless.
void GuardRank(Model& model, Node& squeeze) {
  const Type declared = squeeze.output()->type;
  Builder b(model, squeeze);
  Value* x = b.Emit("Squeeze", {squeeze.input(0)});
  Value* guarded = AssumeShape(b, x, std::vector<int64_t>(squeeze.output()->rank(), -1));
  guarded->type = declared;
  ReplaceNode(squeeze, guarded);
}

// The nodes whose elements reach an output, and so are sure to run.
void FindComputed(Graph& graph, std::unordered_set<const Node*>& computed) {
  computed.insert(&graph.end());
  for (const Node& node : std::views::reverse(graph.nodes())) {
    const bool is_read = std::ranges::any_of(node.outputs(), [&](const Value* result) {
      return std::ranges::any_of(result->uses(), [&](const Use& use) { return computed.contains(use.node); });
    });
    if (!is_read || Has(node, Trait::kReadsOnlyShape)) continue;
    computed.insert(&node);
    for (const auto& body : node.bodies) FindComputed(*body, computed);
  }
}

// 0 if the squeeze has its declared rank in this run, and otherwise 1.
Value* Mismatch(Builder& b, const Node& squeeze) {
  Value* dropped = b.Reduce("ReduceSum", b.Cast(DroppedAxes(b, squeeze), DType::kInt64), {0}, false);
  return b.Cast(b.Not(b.Equal(dropped, squeeze.input(0)->rank() - squeeze.output()->rank())), DType::kInt64);
}

// For squeezes that will not run, and so cannot fail. Each of the graph's outputs is picked from a list of
// one, at an index that is 0 only if all of them have their declared ranks.
void GuardOutputs(Model& model, Graph& graph, const std::vector<const Node*>& squeezes) {
  Builder b(model, graph.end());
  b.set_origin(squeezes.front()->origin);
  Value* index = b.Int(0);
  for (const Node* squeeze : squeezes) index = b.Add(index, Mismatch(b, *squeeze));
  for (size_t slot = 0; slot < graph.outputs().size(); ++slot) {
    Value* output = graph.outputs()[slot];
    if (!output->type.shape || output->type.is_sequence) continue;
    graph.end().SetInput(slot, b.Gather(b.Emit("Unsqueeze", {output, b.Ints({0})}), index));
  }
}

// Where Paddle has no result at another rank, a squeeze of all axes may as well drop just those that are
// always
// 1. More runtimes can load that. False if they are not the declared number.
bool NameAxes(Model& model, Node& squeeze) {
  Value* x = squeeze.input(0);
  if (!x->type.shape) return false;
  std::vector<int64_t> axes = Indices(0, x->rank());
  std::erase_if(axes, [&](int64_t axis) { return x->dim(axis) != 1; });
  if (x->rank() - std::ssize(axes) != squeeze.output()->rank()) return false;
  ReplaceNode(squeeze, Builder(model, squeeze).Squeeze(x, axes));
  return true;
}

std::string Remedy() {
  return Format("If that length is always the same, fix it with {}.", Mention(Option::kInputShapes));
}

void FollowInOutputs(Model& model, const Node& squeeze, const std::string& when) {
  const Value* result = squeeze.output();
  for (const Use use : std::vector(result->uses().begin(), result->uses().end())) {
    if (use.node != &model.graph().end()) continue;
    model.Warn(squeeze.origin, Reason::kOutputRankVaries,
               Format("as in Paddle, the output {} has another rank than the declared one if {}",
                      Quoted(model.output_names.at(use.slot)), when),
               Remedy());
    Builder b(model, *use.node);
    b.set_origin(squeeze.origin);
    if (squeeze.input(1)) use.node->SetInput(use.slot, SqueezeIfOne(b, squeeze));
  }
}

}  // namespace

bool RankWatch::Concerns(const paddle::Operation& operation) {
  has_squeezed_ |= operation.type == "squeeze";
  return has_squeezed_;
}

bool RankWatch::IsOnlyMeasured(paddle::VariableId id) {
  if (elements_are_read_.empty()) {
    elements_are_read_.resize(program_.variables.size());
    std::vector<int> depths(program_.variables.size());
    std::vector<bool> is_list(program_.variables.size());
    NoteLists(program_.main, is_list);
    NoteReads(program_.main, 0, is_list, depths, elements_are_read_);
  }
  return !elements_are_read_[id];
}

// Where the elements are read too, the rank is assumed anyway, and the declared shape tells far more.
Value* RankWatch::TrueMeasure(const paddle::Operation& operation, const Node& squeeze, Builder& b) {
  if (operation.type == "numel") return b.Emit("Size", {squeeze.input(0)});
  if (!Measures(operation) || !IsOnlyMeasured(operation.FindInput("input")->variables.front()))
    return nullptr;
  Value* kept = b.AsVector(b.Emit("NonZero", {b.Not(DroppedAxes(b, squeeze))}));
  Value* shape = b.Gather(b.ShapeOf(squeeze.input(0)), kept);
  if (operation.type == "shape") shape = b.Cast(shape, DType::kInt32);
  measured_[shape] = squeeze.output();
  return shape;
}

void RankWatch::Review(const paddle::Operation& operation, const Values& operands, Values& results,
                       Builder& b) {
  const auto rely_on = [&](Value* squeezed) {
    b.EmitForeign(kLoweringDomain, kReliance, {squeezed}, {}, {squeezed->type});
  };
  Value* result = results.size() == 1 ? results.front() : nullptr;
  for (const Value* operand : operands) {
    if (const auto measured = measured_.find(operand); measured != measured_.end()) {
      // One length is right at any rank. A list of them may become a tensor's shape.
      const bool picks_one =
          operation.type == "slice" || operation.type == "gather" || operation.type == "numel";
      if (result && MayCopy(operation)) {
        measured_.emplace(result, measured->second);
      } else if (!result || !picks_one || result->fixed_size() != 1) {
        rely_on(measured->second);
      }
    } else if (const Node* squeeze = SqueezeBehind(operand)) {
      if (Value* measure = TrueMeasure(operation, *squeeze, b)) {
        results = measure;
        true_measures_.insert(&operation);
      } else if (result == operand ? !MayCopy(operation) : SqueezeBehind(result) != squeeze) {
        rely_on(squeeze->output());
      }
    }
  }
}

void HandleVaryingRanks(Model& model, RankTrial& trial) {
  // Found first, because the nodes that handle them vary in rank too.
  std::vector<Node*> varying;
  ForEachNode(model.graph(), [&](Node& node) {
    if (Varies(node)) varying.push_back(&node);
  });
  if (varying.empty()) return;
  const auto other_ranks = FindOtherRanks(model, varying, trial);
  for (const Node* squeeze : std::vector(varying)) varying.append_range(MoveIntoBodies(model, *squeeze));
  for (const Node* squeeze : varying) {
    if (const auto when = other_ranks.find(squeeze->origin); when != other_ranks.end())
      FollowInOutputs(model, *squeeze, when->second);
  }
  std::unordered_set<const Node*> computed;
  FindComputed(model.graph(), computed);
  computed.erase(&model.graph().end());

  std::vector<Graph*> graphs;
  std::unordered_map<const Graph*, std::vector<const Node*>> unchecked;
  std::vector<Node*> unguarded;
  for (Node* squeeze : varying) {
    const std::span<const Use> uses = squeeze->output()->uses();
    const bool runs = std::ranges::any_of(uses, [&](const Use& use) { return computed.contains(use.node); });
    if (!runs && std::ranges::none_of(uses, [](const Use& use) { return use.node->op == kReliance; }))
      continue;
    if (const auto when = other_ranks.find(squeeze->origin); when != other_ranks.end()) {
      model.Warn(squeeze->origin, Reason::kRankAssumed,
                 Format("if {}, Paddle goes on with another rank, and this model fails", when->second),
                 Remedy());
    }
    // With axes, ONNX's Squeeze already fails for a length other than 1.
    if (runs && !squeeze->input(1)) unguarded.push_back(squeeze);
    if (runs || !squeeze->input(0)->type.shape) continue;
    if (!unchecked.contains(&squeeze->graph())) graphs.push_back(&squeeze->graph());
    unchecked[&squeeze->graph()].push_back(squeeze);
  }
  for (Graph* graph : graphs) GuardOutputs(model, *graph, unchecked[graph]);
  for (Node* squeeze : unguarded) {
    if (other_ranks.contains(squeeze->origin) || !NameAxes(model, *squeeze)) GuardRank(model, *squeeze);
  }
}

}  // namespace p2o
