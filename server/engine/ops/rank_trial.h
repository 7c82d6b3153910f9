#pragma once

#include <memory>
#include <unordered_map>

#include "engine/ops/scope.h"

namespace p2o {

// Finds out whether it matters that Paddle may give a variable another rank than the graph does. It lowers
// what reads the variable once more, with that rank and into a model of its own. An operator that cannot take
// the rank stops Paddle too, and then there is no result to differ from.
class RankTrial {
 public:
  // Where an operation stands.
  struct Place {
    const paddle::Block* block = nullptr;
    size_t index = 0;
    std::shared_ptr<const Place> owner;  // The branch or loop that holds the block.

    const paddle::Operation& operation() const { return block->operations[index]; }
  };

  // What the graph does in such a run.
  enum class Graph : uint8_t {
    kFails,     // As soon as an operator reads the variable.
    kAddsAxes,  // Of length 1, to a single number.
  };

  // `lowered` has been through the whole program without a failure.
  RankTrial(const paddle::Program& program, Scope& lowered) : program_(program), lowered_(lowered) {}

  // The operations of a type, in all blocks.
  std::vector<Place> Find(std::string_view type) const;
  // The value that the graph has for a variable. Null if it is in a body that was dropped.
  Value* ValueOf(paddle::VariableId id) const;

  // False only if no result differs when `id`, a result of the operation at `place`, has this shape.
  bool CanDiffer(const Place& place, paddle::VariableId id, const Shape& shape, Graph graph);

 private:
  enum class Outcome : uint8_t { kSame, kDiffers, kPaddleFails };

  Outcome Follow(const paddle::Block& block, size_t first);
  Outcome FollowControlFlow(const paddle::Operation& operation);
  bool FailsOutside(const Place& place);
  Outcome TryOnArray(const paddle::Operation& operation);
  Outcome Try(const paddle::Operation& operation);
  Outcome Lose(const paddle::Operation& operation);
  bool ReadsChanged(const paddle::Operation& operation) const;
  bool BindOperands(const paddle::Operation& operation);

  const paddle::Program& program_;
  Scope& lowered_;
  std::unique_ptr<Model> model_;
  std::unique_ptr<Scope> scope_;
  Graph graph_ = Graph::kFails;
  // The variables that have another shape than in the graph. Null if it is not known which. For an array, it
  // is the shape of some element.
  std::unordered_map<paddle::VariableId, Value*> changed_;
  // For all trials together, so that a model of many costs no more than one of a few.
  int64_t steps_left_ = 2'000'000;
  int64_t lowerings_left_ = 20'000;
};

}  // namespace p2o
