#pragma once

#include <deque>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/limits.h"
#include "engine/graph/graph.h"
#include "engine/graph/symbols.h"

namespace p2o {

// A graph and all that its nodes point to. One job uses it from one thread.
class Model {
 public:
  explicit Model(Limits limits = {}, std::stop_token stop = {}) : limits_(limits), stop_(std::move(stop)) {}

  Graph& graph() { return graph_; }
  Symbols& symbols() { return symbols_; }

  std::vector<std::string> output_names;  // One value may be several outputs, so it cannot hold their names.
  std::map<std::string, std::string> metadata;
  std::vector<Problem> warnings;

  // All growth passes through here, so this is also where a job meets its limit and notices cancellation.
  Value* NewValue(Type type);
  // Small constants without a name are shared.
  Value* Constant(Tensor tensor, std::string name = "");
  const Origin* NewOrigin(Origin origin) { return &origins_.emplace_back(std::move(origin)); }
  // Adds a warning, or counts one more use if the same operator already has it.
  void Warn(const Origin* origin, Reason reason, std::string message, std::string remedy);

  // Takes from the budget for computed constants, which are held in memory. False if too little is left.
  bool ReserveMemory(int64_t bytes);

  // For a pass that reads weights, and so may run for long without making a value.
  const std::stop_token& stop() const { return stop_; }

  // Shares the tensors' bytes.
  std::unique_ptr<Model> Clone();

 private:
  Limits limits_;
  std::stop_token stop_;
  int64_t memory_left_ = int64_t{32} << 20;
  Symbols symbols_;
  std::deque<Origin> origins_;
  std::unordered_map<std::string, Value*> shared_constants_;
  std::deque<Value> values_;
  Graph graph_;  // After the values, which a node's destructor touches.
};

// Records a problem with one use of an operator. Uses with the same message are counted, not listed.
void AddProblem(std::vector<Problem>& problems, const Origin* origin, Problem problem);

}  // namespace p2o
