#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// What a step does with its numbers, which decides how free its precision is.
enum class Role : uint8_t {
  kMoving,      // Moves, picks or compares them, and so does as well in either type.
  kArithmetic,  // Computes little for each of them.
  kProduct,     // Multiplies matrices that are not weights.
  kLayer,       // Applies weights. Narrowing these is the point.
  kFixed,       // Has no float16 form.
  kInterface,   // The model's inputs, or its outputs.
};

// Float32 operands and results that take one type together: those of a node, or one value that an If or a
// Loop hands on.
struct Step {
  Node* node;
  Role role;
  std::vector<Use> reads;
  Values results;
  bool is_kept = false;  // It must stay float32.
  bool is_half = false;
};

inline Value* ValueAt(const Use& use) { return use.node->input(use.slot); }

// The way of the float32 tensors through a graph and its bodies. The steps are in the graph's order. The
// graph may be in the dialect or in an opset's spelling.
class Flow {
 public:
  Flow(Graph& graph, int opset);

  std::vector<Step>& steps() { return steps_; }
  // Null for a constant.
  Step* SourceOf(const Value* value);
  std::span<Step* const> ReadersOf(const Value* value) const;
  bool IsInLoop(const Value* value) const { return in_loops_.contains(value); }

 private:
  void AddGraph(Graph& graph);
  void AddIf(Node& node);
  void AddLoop(Node& node);
  void AddPlain(Node& node);
  // Leaves out what is not a float32 tensor, and the step if nothing is.
  void Add(Node& node, Role role, std::vector<Use> reads, Values results);

  int opset_;
  int open_loops_ = 0;
  std::unordered_set<const Value*> in_loops_;
  std::vector<Step> steps_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Value*, Step*> sources_{&arena_};
  std::pmr::unordered_map<const Value*, std::pmr::vector<Step*>> readers_{&arena_};
};

}  // namespace p2o
