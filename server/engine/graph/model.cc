#include "engine/graph/model.h"

#include <algorithm>
#include <memory_resource>
#include <utility>

#include "engine/base/cancellation.h"

namespace p2o {
namespace {

constexpr int64_t kSharedConstantBytes = 512;

class Cloner {
 public:
  Cloner(Model& target, size_t values) : target_(target), copies_(values, &arena_) {}

  void Copy(const Graph& from, Graph& to) {
    to.inputs = Map(from.inputs);
    for (const Node& node : from.nodes()) {
      Node& copy = to.InsertBefore(to.end(), node.op);
      copy.domain = node.domain;
      copy.name = node.name;
      copy.attributes = node.attributes;
      copy.origin = node.origin ? target_.NewOrigin(*node.origin) : nullptr;
      copy.SetInputs(Map(node.inputs()));
      for (const auto& body : node.bodies) Copy(*body, *copy.bodies.emplace_back(std::make_unique<Graph>()));
      for (Value* output : Map(node.outputs())) copy.AddOutput(output);
    }
    to.end().SetInputs(Map(from.outputs()));
  }

 private:
  Values Map(const Values& values) {
    Values copies;
    copies.reserve(values.size());
    for (const Value* value : values) copies.push_back(value ? Map(*value) : nullptr);
    return copies;
  }

  Value* Map(const Value& value) {
    Value*& copy = copies_[&value];
    if (copy) return copy;
    if (value.constant) return copy = target_.Constant(*value.constant, value.name);
    copy = target_.NewValue(value.type);
    copy->name = value.name;
    copy->elements = value.elements;
    copy->range = value.range;
    return copy;
  }

  Model& target_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Value*, Value*> copies_;
};

}  // namespace

Value* Model::NewValue(Type type) {
  ThrowIfCancelled(stop_);
  // A loop's body that is lowered again adds origins, even where it adds no values.
  if (std::max(std::ssize(values_), std::ssize(origins_)) >= limits_.operators) {
    throw LimitExceeded(Format("the ONNX graph would have more than {} values", limits_.operators));
  }
  return &values_.emplace_back(std::move(type));
}

Value* Model::Constant(Tensor tensor, std::string name) {
  Value** shared = nullptr;
  if (name.empty() && tensor.bytes()->size() <= kSharedConstantBytes) {
    shared = &shared_constants_[std::string(Name(tensor.dtype())) + ToString(tensor.shape()) + tensor.Load()];
    if (*shared) return *shared;
  }
  Value* value = NewValue({tensor.dtype(), Shape(tensor.shape().begin(), tensor.shape().end())});
  value->name = std::move(name);
  if ((tensor.dtype() == DType::kInt64 || tensor.dtype() == DType::kInt32) &&
      tensor.size() <= kMaxTrackedElements) {
    const std::vector<int64_t> numbers = tensor.Ints();
    value->elements.emplace(numbers.begin(), numbers.end());
  }
  value->constant = std::move(tensor);
  if (shared) *shared = value;
  return value;
}

void Model::Warn(const Origin* origin, Reason reason, std::string message, std::string remedy) {
  AddProblem(warnings, origin, {reason, std::move(message), std::move(remedy)});
}

bool Model::ReserveMemory(int64_t bytes) {
  if (bytes <= kSharedConstantBytes) return true;  // No more than the node that it replaces.
  if (bytes > memory_left_) return false;
  memory_left_ -= bytes;
  return true;
}

std::unique_ptr<Model> Model::Clone() {
  auto copy = std::make_unique<Model>(limits_, stop_);
  copy->output_names = output_names;
  copy->metadata = metadata;
  copy->warnings = warnings;
  copy->memory_left_ = memory_left_;
  copy->symbols_ = symbols_;
  Cloner(*copy, values_.size()).Copy(graph_, copy->graph_);
  return copy;
}

void AddProblem(std::vector<Problem>& problems, const Origin* origin, Problem problem) {
  constexpr size_t kMostProblems = 1000;  // Keeps the search below cheap, whatever the model.
  if (origin) {
    problem.op = Printable(origin->op);
    problem.location = Printable(origin->location);
    problem.count = 1;
  }
  const auto same = std::ranges::find_if(problems, [&](const Problem& other) {
    return other.op == problem.op && other.message == problem.message;
  });
  if (same != problems.end()) {
    same->count += problem.count;
  } else if (problems.size() < kMostProblems) {
    problems.push_back(std::move(problem));
  }
}

}  // namespace p2o
