#include <algorithm>
#include <utility>

#include "engine/graph/builder.h"

namespace p2o {
namespace {

bool HoldsOneElement(const Value* value) { return value->fixed_size() == 1; }

void RequireSameKind(const Value* a, const Value* b, std::string_view where) {
  if (a->dtype() != b->dtype() || a->type.is_sequence != b->type.is_sequence) {
    throw Unsupported(
        Format("a value is {} or {}, depending on {}", ToString(a->type), ToString(b->type), where));
  }
}

// What is known of a carried value. A length that changes between passes is unknown, rather than a symbol.
Type Loosened(Type type, const Type& entering, const Type& leaving) {
  if (!type.shape) return type;
  if (!leaving.shape || leaving.shape->size() != type.shape->size()) {
    type.shape.reset();
    return type;
  }
  for (size_t i = 0; i < type.shape->size(); ++i) {
    if ((*entering.shape)[i] != (*leaving.shape)[i]) (*type.shape)[i] = Dim();
  }
  return type;
}

int64_t Looseness(const Type& type) {
  return type.shape ? std::ranges::count_if(*type.shape, &Dim::is_unknown) : kMaxRank + 1;
}

Type WithSymbols(Type type, Symbols& symbols) {
  if (!type.shape || type.is_sequence) return type;
  for (Dim& dim : *type.shape) dim = dim.is_unknown() ? symbols.Fresh() : dim;
  return type;
}

}  // namespace

void Builder::Within(Graph& graph, const std::function<void()>& emit) {
  Node* const outer = std::exchange(next_, &graph.end());
  try {
    emit();
  } catch (...) {
    next_ = outer;
    throw;
  }
  next_ = outer;
}

// Paddle mixes [] and [1] for a scalar, and ONNX needs one rank.
Value* Builder::Conform(Value* x, const Value* other) {
  const bool is_lower = HoldsOneElement(x) && HoldsOneElement(other) && x->rank() < other->rank();
  return is_lower ? Reshape(x, *other->fixed_shape()) : x;
}

Value* Builder::Filler(const Type& type) {
  if (type.is_sequence) return Emit("SequenceEmpty", {}, {{"dtype", type.dtype}});
  std::vector<int64_t> shape;
  for (const Dim dim : type.shape.value_or(Shape())) shape.push_back(dim.is_number() ? dim.value() : 0);
  return Full(shape, 0, type.dtype);
}

Values Builder::If(Value* condition, const std::function<Values()>& then,
                   const std::function<Values()>& otherwise) {
  if (const auto known = condition->AsReal()) return *known != 0 ? then() : otherwise();
  condition = AsScalar(Cast(condition, DType::kBool));
  auto then_graph = std::make_unique<Graph>();
  auto else_graph = std::make_unique<Graph>();
  Values a;
  Values b;
  Within(*then_graph, [&] { a = then(); });
  Within(*else_graph, [&] { b = otherwise(); });
  if (a.size() != b.size()) throw MalformedGraph("the branches give different numbers of results");

  Values results(a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i]) {
      results[i] = a[i];
      continue;
    }
    Within(*then_graph, [&] { a[i] = a[i] ? (b[i] ? Conform(a[i], b[i]) : a[i]) : Filler(b[i]->type); });
    Within(*else_graph, [&] { b[i] = b[i] ? Conform(b[i], a[i]) : Filler(a[i]->type); });
    RequireSameKind(a[i], b[i], "the branch");
  }
  if (a == b) return results;

  Node& node = Insert("If", {condition}, {});
  for (size_t i = 0; i < a.size(); ++i) {
    if (a[i] == b[i]) continue;
    then_graph->end().SetInput(node.outputs().size(), a[i]);
    else_graph->end().SetInput(node.outputs().size(), b[i]);
    results[i] = model_.NewValue(model_.symbols().Join(a[i]->type, b[i]->type));
    node.AddOutput(results[i]);
  }
  node.bodies.push_back(std::move(then_graph));
  node.bodies.push_back(std::move(else_graph));
  return results;
}

Values Builder::Loop(Value* count, Value* condition, Values initial,
                     const std::function<LoopStep(Value*, const Values&)>& body) {
  Symbols& symbols = model_.symbols();
  std::vector<Type> types;
  for (const Value* value : initial) types.push_back(value->type);

  // Each round but the last loosens a type or raises a rank, so the rounds end.
  std::unique_ptr<Graph> graph;
  LoopStep step;
  bool may_end_early = condition != nullptr;
  for (bool settled = false; !settled;) {
    graph = std::make_unique<Graph>();
    Values carried;
    for (const Type& type : types) carried.push_back(model_.NewValue(WithSymbols(type, symbols)));
    graph->inputs = {model_.NewValue({DType::kInt64, Shape()}), model_.NewValue({DType::kBool, Shape()})};
    graph->inputs.append_range(carried);
    Within(*graph, [&] {
      step = body(graph->inputs[0], carried);
      if (step.carried.size() != carried.size())
        throw MalformedGraph("a loop gives back too few or too many values");
      may_end_early |= step.condition != nullptr;
      step.condition = step.condition ? AsScalar(Cast(step.condition, DType::kBool)) : graph->inputs[1];
      for (size_t i = 0; i < carried.size(); ++i) step.carried[i] = Conform(step.carried[i], carried[i]);
    });
    settled = true;
    for (size_t i = 0; i < carried.size(); ++i) {
      RequireSameKind(carried[i], step.carried[i], "the pass");
      // A sum that starts as one number has the rank of its terms from the first pass on.
      if (HoldsOneElement(carried[i]) && step.carried[i]->type.shape &&
          carried[i]->rank() < step.carried[i]->rank()) {
        initial[i] = Unsqueeze(initial[i], Indices(initial[i]->rank(), step.carried[i]->rank()));
        types[i] = initial[i]->type;
        settled = false;
        continue;
      }
      Type loosened = Loosened(types[i], carried[i]->type, step.carried[i]->type);
      settled = settled && Looseness(loosened) == Looseness(types[i]);
      types[i] = std::move(loosened);
    }
  }

  // Runtimes differ on a loop without a condition, so it always gets one.
  Values inputs = {count ? AsScalar(Cast(count, DType::kInt64)) : nullptr,
                   AsScalar(Scalar(condition ? Operand(condition) : Operand(1), DType::kBool))};
  inputs.append_range(initial);
  Node& node = Insert("Loop", inputs, {});
  for (const Type& type : types) node.AddOutput(model_.NewValue(WithSymbols(type, symbols)));
  Dim passes = count && !may_end_early && count->elements ? count->elements->at(0) : Dim();
  if (!passes.is_length()) passes = symbols.Fresh();
  for (const Value* scanned : step.scanned) {
    Type type = scanned->type;
    if (type.shape) type.shape->insert(type.shape->begin(), passes);
    node.AddOutput(model_.NewValue(std::move(type)));
  }
  Values outputs = step.condition;
  outputs.append_range(step.carried);
  outputs.append_range(step.scanned);
  graph->end().SetInputs(std::move(outputs));
  node.bodies.push_back(std::move(graph));
  return node.outputs();
}

}  // namespace p2o
