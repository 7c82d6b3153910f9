#pragma once

// Paddle's `squeeze` keeps an axis whose length is not 1, so on a dynamic axis its rank depends on the run.
// An output can follow Paddle in that, and so can a length that is read off the result. Any other operator is
// lowered for the declared rank, so the graph is made to fail for another, rather than compute on the wrong
// axes.

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/graph/builder.h"
#include "engine/paddle/program.h"

namespace p2o {

class RankTrial;

// Sees each operation once it is lowered, because one that only needs a shape may leave no node behind.
class RankWatch {
 public:
  explicit RankWatch(const paddle::Program& program) : program_(program) {}

  // False until the program has squeezed something.
  bool Concerns(const paddle::Operation& operation);
  // Notes the operands whose declared rank the lowering relied on, or replaces its result with the true one.
  void Review(const paddle::Operation& operation, const Values& operands, Values& results, Builder& b);
  // True for a `shape` or a `numel` whose result is right at any rank.
  bool MeasuresTruly(const paddle::Operation& operation) const { return true_measures_.contains(&operation); }

 private:
  bool IsOnlyMeasured(paddle::VariableId id);
  Value* TrueMeasure(const paddle::Operation& operation, const Node& squeeze, Builder& b);

  const paddle::Program& program_;
  bool has_squeezed_ = false;
  std::vector<bool> elements_are_read_;                // By variable. Empty until it is needed.
  std::unordered_map<const Value*, Value*> measured_;  // A true shape, and the squeeze's result that has it.
  std::unordered_set<const paddle::Operation*> true_measures_;
};

// Adds the checks once the whole program is lowered, and warns where Paddle has a result at another rank.
void HandleVaryingRanks(Model& model, RankTrial& trial);

}  // namespace p2o
