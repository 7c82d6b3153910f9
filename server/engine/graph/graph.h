#pragma once

#include <functional>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/attribute.h"
#include "engine/graph/value.h"

namespace p2o {

class Graph;

// The Paddle operator that a node stands for.
struct Origin {
  std::string op;        // As the file names it, or as PIR does if the reader added it.
  std::string location;  // The name of its first result.
};

// An ONNX node. Its graph owns it. It keeps its inputs' lists of uses current, in constant time for each
// edit.
class Node {
 public:
  Node(Graph* graph, std::string_view op_type);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  std::string op;
  std::string domain;  // Empty for a standard operator.
  std::string name;    // Empty until a stage needs the final one.
  Attributes attributes;
  std::vector<std::unique_ptr<Graph>> bodies;  // If: then, else. Loop: body.
  const Origin* origin = nullptr;

  Graph& graph() const { return *graph_; }
  bool Is(std::string_view op_type) const { return op == op_type && domain.empty(); }

  const Values& inputs() const { return inputs_; }
  // Null if the input is absent, also past the end.
  Value* input(size_t slot) const { return slot < inputs_.size() ? inputs_[slot] : nullptr; }
  void SetInput(size_t slot, Value* value);
  void SetInputs(Values values);

  const Values& outputs() const { return outputs_; }
  Value* output(size_t slot = 0) const { return outputs_.at(slot); }
  void AddOutput(Value* value);
  void RemoveOutput(size_t slot);

  // Null if the attribute is absent or of another type.
  template <typename T>
  const T* Find(std::string_view name) const {
    const Attribute* attribute = FindAttribute(name);
    return attribute ? std::get_if<T>(&attribute->value) : nullptr;
  }
  int64_t Int(std::string_view name, int64_t fallback) const;
  float Float(std::string_view name, float fallback) const;
  std::string String(std::string_view name, std::string_view fallback) const;
  std::vector<int64_t> Ints(std::string_view name) const;  // Empty if absent.
  void Set(Attribute attribute);
  void Unset(std::string_view name);

 private:
  friend class Graph;
  const Attribute* FindAttribute(std::string_view name) const;

  Graph* graph_;
  std::list<Node>::iterator position_;
  Values inputs_;
  std::vector<size_t> use_indices_;  // Where each input lists this node among its uses.
  Values outputs_;
};

// Nodes in topological order. A body may use any value that is defined before the node that holds it.
class Graph {
 public:
  Graph() : end_(this, "") {}

  Values inputs;

  std::list<Node>& nodes() { return nodes_; }
  const std::list<Node>& nodes() const { return nodes_; }
  // A stand-in for whatever follows the graph. Its inputs are the graph's outputs, so those count as uses.
  Node& end() { return end_; }
  const Values& outputs() const { return end_.inputs(); }

  Node& InsertBefore(Node& next, std::string_view op);
  // The node's results must have no uses left.
  void Erase(Node& node);

 private:
  std::list<Node> nodes_;
  Node end_;
};

// Points every use of `from` at `to`, which inherits the name, shape and range that it lacks.
void ReplaceUses(Value* from, Value* to);
// Replaces each result of `node` and erases it.
void ReplaceNode(Node& node, const Values& replacements);

// Visits the nodes in order, each after the nodes of its bodies. `visit` may erase the node that it is given,
// or earlier ones, and may insert nodes before it, which are then not visited.
void ForEachNode(Graph& graph, const std::function<void(Node&)>& visit);

}  // namespace p2o
