#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "engine/graph/builder.h"
#include "engine/ops/lowering_options.h"
#include "engine/ops/varying_rank.h"
#include "engine/paddle/program.h"

namespace p2o {

// The state of lowering one program: the value of each variable, and the problems so far.
class Scope {
 public:
  Scope(const paddle::Program& program, const LoweringOptions& options, Model& model);

  Builder& builder() { return builder_; }
  const LoweringOptions& options() const { return options_; }
  const RankWatch& ranks() const { return ranks_; }
  const paddle::Variable& variable(paddle::VariableId id) const { return program_.variables[id]; }
  Type DeclaredType(paddle::VariableId id) const;

  void Bind(paddle::VariableId id, Value* value) { values_[id] = value; }
  // Null for a variable that nothing has written.
  Values Find(std::span<const paddle::VariableId> ids) const;
  Value* Require(paddle::VariableId id) const;

  // An operator that fails is recorded, and its results become placeholders, so that one run finds every
  // problem.
  Values LowerBlock(const paddle::Block& block, const Values& arguments);

  // One operation, on the values that are bound now. Its results are not bound.
  Values RunLowering(const paddle::Operation& operation);

  void Report(const Origin* origin, const Error& error);
  // Throws all that was reported.
  void ThrowIfFailed() const;

 private:
  struct Failure {
    int64_t order;
    const Origin* origin;
    Error error;
  };

  void CountLowering(const paddle::Block& block);
  void CountJoined(const Value* joined);
  void Lower(const paddle::Operation& operation);
  Value* Adopt(Value* value, paddle::VariableId id);

  const paddle::Program& program_;
  const LoweringOptions& options_;
  Builder builder_;
  Values values_;
  RankWatch ranks_;
  // A loop's body may be lowered several times, and only the last time counts. Null is the model as a whole.
  std::multimap<const paddle::Operation*, Failure> failures_;
  int64_t reports_ = 0;
  std::unordered_set<const paddle::Block*> lowered_blocks_;
  int64_t lowered_once_ = 0;  // Operations and arguments.
  int64_t lowered_again_ = 0;
  int64_t joined_elements_ = 0;
};

// An operation's results as a lowering returns them. An absent port takes one place.
std::vector<std::optional<paddle::VariableId>> FlatResults(const paddle::Operation& operation);

}  // namespace p2o
