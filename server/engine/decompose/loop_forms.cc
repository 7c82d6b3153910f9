#include "engine/decompose/loop_forms.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "engine/decompose/empty_operands.h"

namespace p2o {
namespace {

// A counter's formula is short, and this keeps each look at one from growing with the graph.
constexpr int kMostSteps = 64;

Graph& Body(const Node& loop) { return *loop.bodies.front(); }

size_t CarriedCount(const Node& loop) { return Body(loop).inputs.size() - 2; }

Builder At(Node& next, const Builder& outer) {
  Builder b(outer.model(), next);
  b.set_origin(outer.origin());
  return b;
}

Node& FirstNode(Graph& graph) { return graph.nodes().empty() ? graph.end() : graph.nodes().front(); }

// Gives the uses of `x` what `change` makes of it.
void Intercept(Value* x, const std::function<Value*(Value*)>& change) {
  const std::vector<Use> uses(std::from_range, x->uses());
  if (uses.empty()) return;
  Value* changed = change(x);
  for (const Use& use : uses) use.node->SetInput(use.slot, changed);
}

Values Inserted(const Values& list, size_t place, Value* x) {
  Values longer = list;
  longer.push_back(x);
  std::ranges::rotate(longer.begin() + static_cast<ptrdiff_t>(place), longer.end() - 1, longer.end());
  return longer;
}

struct Carried {
  Value* entering;
  Value* last;
};

// Adds a carried value. `next` computes it at the end of the body.
Carried Carry(Node& loop, Builder& b, Value* initial, const std::function<Value*(Builder&, Value*)>& next) {
  Graph& body = Body(loop);
  const size_t place = CarriedCount(loop);
  const Carried carried{b.model().NewValue(initial->type), b.model().NewValue(initial->type)};
  loop.SetInput(body.inputs.size(), initial);
  body.inputs.push_back(carried.entering);
  Builder inner = At(body.end(), b);
  Value* leaving = next(inner, carried.entering);
  body.end().SetInputs(Inserted(body.outputs(), 1 + place, leaving));
  const Values results = Inserted(loop.outputs(), place, carried.last);
  while (!loop.outputs().empty()) loop.RemoveOutput(loop.outputs().size() - 1);
  for (Value* result : results) loop.AddOutput(result);
  return carried;
}

Carried CarryCounter(Node& loop, Builder& b) {
  return Carry(loop, b, b.Int(0), [](Builder& inner, Value* passes) { return inner.Add(passes, 1); });
}

// Moves the loop to a new node before `loop`, so that the builder's nodes follow it. Returns that node.
Node& MovedForward(Node& loop) {
  Node& moved = loop.graph().InsertBefore(loop, "Loop");
  moved.origin = loop.origin;
  moved.SetInputs(loop.inputs());
  moved.bodies = std::exchange(loop.bodies, {});
  const Values results = loop.outputs();
  while (!loop.outputs().empty()) loop.RemoveOutput(loop.outputs().size() - 1);
  for (Value* result : results) moved.AddOutput(result);
  loop.SetInputs({});
  loop.op = "Identity";  // Without results it is unused.
  return moved;
}

// Looks through what changes neither a number nor a flag.
Value* Stripped(Value* x) {
  for (int step = 0; step < kMostSteps && x->producer(); ++step) {
    const Node& node = *x->producer();
    const bool widens = node.Is("Cast") && x->dtype() == DType::kInt64 && IsInteger(node.input(0)->dtype());
    if (!widens && !node.Is("Reshape") && !node.Is("Squeeze") && !node.Is("Unsqueeze") &&
        !node.Is("Identity"))
      break;
    x = node.input(0);
  }
  return x;
}

// An integer of the body that is `start` in the first pass, and grows by `step` with each.
struct Progression {
  Value* start;
  int64_t step = 0;
};

// Reads the integers of a body as progressions. Their starts are computed before the loop.
class Progressions {
 public:
  Progressions(const Node& loop, Builder& b) : loop_(loop), body_(Body(loop)), b_(b) {}

  // The number that is positive just while this comparison holds.
  std::optional<Progression> Margin(const Value* flag) {
    const Node* test = flag->producer();
    const bool is_negated = test && test->Is("Not");
    if (is_negated) test = Stripped(test->input(0))->producer();
    if (!test) return std::nullopt;
    const bool is_less = test->Is("Less") || test->Is("LessOrEqual");
    if (!is_less && !test->Is("Greater") && !test->Is("GreaterOrEqual")) return std::nullopt;
    steps_ = 0;
    const size_t lower = is_less == is_negated ? 1 : 0;
    const auto low = Of(test->input(lower));
    const auto high = Of(test->input(1 - lower));
    if (!low || !high) return std::nullopt;
    const bool allows_equal = test->op.ends_with("OrEqual") != is_negated;
    return Progression{b_.Add(b_.Sub(high->start, low->start), allows_equal ? 1 : 0), high->step - low->step};
  }

 private:
  std::optional<Progression> Of(Value* x) {
    if (++steps_ > kMostSteps || x->fixed_size() != 1 || !IsInteger(x->dtype())) return std::nullopt;
    const auto starting = [&](Value* start, int64_t step) {
      return Progression{b_.AsScalar(b_.Cast(start, DType::kInt64)), step};
    };
    if (Value* outer = Hoisted(x)) return starting(outer, 0);
    x = Stripped(x);
    if (x == body_.inputs.front()) return starting(b_.Int(0), 1);
    if (const auto slot = CarriedSlot(x)) {
      const auto step = Offset(body_.outputs()[*slot - 1], x);
      return step ? std::optional(starting(loop_.input(*slot), *step)) : std::nullopt;
    }
    const Node* node = x->producer();
    if (node && node->Is("Cast") && x->dtype() == DType::kInt32) return Of(node->input(0));
    if (!node || (!node->Is("Add") && !node->Is("Sub"))) return std::nullopt;
    const auto first = Of(node->input(0));
    const auto second = Of(node->input(1));
    if (!first || !second) return std::nullopt;
    return Progression{b_.Binary(node->op, first->start, second->start),
                       node->Is("Add") ? first->step + second->step : first->step - second->step};
  }

  // The same value before the loop, if no pass changes it.
  Value* Hoisted(Value* x) {
    if (const auto slot = CarriedSlot(x))
      return body_.outputs()[*slot - 1] == x ? loop_.input(*slot) : nullptr;
    const Node* node = x->producer();
    if (!node) return x == body_.inputs[0] || x == body_.inputs[1] ? nullptr : x;
    if (&node->graph() != &body_) return x;
    if (++steps_ > kMostSteps || IsFloat(x->dtype()) || node->outputs().size() != 1) return nullptr;
    if (!node->bodies.empty() || !node->domain.empty()) return nullptr;
    if (const auto slot = node->Is("Shape") ? CarriedSlot(node->input(0)) : std::nullopt;
        slot && node->input(0)->type.shape && node->input(0)->type == loop_.input(*slot)->type) {
      return b_.Emit("Shape", {loop_.input(*slot)}, node->attributes);
    }
    Values inputs = node->inputs();
    for (Value*& input : inputs) {
      if (!input) continue;
      input = Hoisted(input);
      if (!input) return nullptr;
    }
    return b_.Emit(node->op, inputs, node->attributes);
  }

  std::optional<size_t> CarriedSlot(const Value* x) const {
    if (x->producer() || x->constant) return std::nullopt;
    const auto found = std::ranges::find(body_.inputs.begin() + 2, body_.inputs.end(), x);
    return found == body_.inputs.end() ? std::nullopt : std::optional<size_t>(found - body_.inputs.begin());
  }

  // x - base, if that is a small constant.
  static std::optional<int64_t> Offset(Value* x, const Value* base) {
    int64_t offset = 0;
    for (int step = 0; step < kMostSteps; ++step) {
      x = Stripped(x);
      if (x == base) return offset;
      const Node* node = x->producer();
      if (!node || (!node->Is("Add") && !node->Is("Sub"))) break;
      const size_t term = node->Is("Add") && node->input(0)->constant ? 0 : 1;
      const auto number = node->input(term)->AsInts();
      if (!number || number->size() != 1 || !std::in_range<int32_t>(number->front())) break;
      offset += node->Is("Add") ? number->front() : -number->front();
      x = node->input(1 - term);
    }
    return std::nullopt;
  }

  const Node& loop_;
  const Graph& body_;
  Builder& b_;
  int steps_ = 0;
};

// The flags that must all hold for a loop to go on.
Values Conjuncts(Value* condition) {
  Values flags = Stripped(condition);
  for (size_t i = 0; i < flags.size() && flags.size() < kMostSteps;) {
    const Node* node = flags[i]->producer();
    if (node && node->Is("And")) {
      flags[i] = Stripped(node->input(0));
      flags.push_back(Stripped(node->input(1)));
    } else {
      ++i;
    }
  }
  return flags;
}

// The passes after which a falling margin ends a loop that has begun. Null if that is as good as never.
Value* PassesWithin(Builder& b, const Progression& margin) {
  if (margin.step >= 0 || margin.start->AsReal() > std::numeric_limits<int32_t>::max() / 2) return nullptr;
  Value* more = b.Div(b.Sub(margin.start, margin.step + 1), -margin.step);
  return b.Where(b.Greater(margin.start, 0), b.Add(more, 1), 1);
}

// By NonZero, as TensorRT takes no length from the result of a loop.
void CutToPasses(Node& loop, Builder& b) {
  Value* passes = CarryCounter(loop, b).last;
  const Node& moved = MovedForward(loop);
  Value* made = b.Squeeze(b.Emit("NonZero", {b.Less(b.Iota(moved.input(0)), passes)}), {0});
  for (Value* stacked : StackedResults(moved)) {
    Intercept(stacked, [&](Value* x) { return b.Emit("Gather", {x, made}, {{"axis", 0}}); });
  }
}

}  // namespace

std::span<Value* const> StackedResults(const Node& loop) {
  return std::span(loop.outputs()).subspan(CarriedCount(loop));
}

bool MayEndEarly(const Node& loop) {
  if (!loop.input(1)) return false;
  const Value* next = Stripped(Body(loop).outputs().front());
  return loop.input(1)->AsReal() != 1 || (next != Body(loop).inputs[1] && next->AsReal() != 1);
}

bool FollowsFromShapes(const Value* x) {
  std::vector<const Value*> sources = {x};
  for (size_t i = 0; i < sources.size(); ++i) {
    const Node* node = sources[i]->producer();
    if (sources[i]->constant || (node && (node->Is("Shape") || node->Is("Size")))) continue;
    // The inputs of a body have no names.
    if (!node && IsInteger(sources[i]->dtype()) && !sources[i]->name.empty()) continue;
    if (!node || !node->bodies.empty() || sources.size() > kMostSteps) return false;
    for (const Value* input : node->inputs()) {
      if (input && !std::ranges::contains(sources, input)) sources.push_back(input);
    }
  }
  return true;
}

void CountPasses(Node& loop, Builder& b) {
  if (!MayEndEarly(loop)) return;
  const bool stacks = !StackedResults(loop).empty();
  if (!loop.input(0)) {
    const Values flags = Conjuncts(Body(loop).outputs().front());
    Progressions progressions(loop, b);
    Value* count = nullptr;
    bool is_exact = true;
    for (const Value* flag : flags) {
      const std::optional<Progression> margin = progressions.Margin(flag);
      Value* passes = margin ? PassesWithin(b, *margin) : nullptr;
      is_exact = is_exact && passes;
      if (passes) count = count ? b.Where(b.Less(passes, count), passes, count) : passes;
    }
    if (!count) return;
    Value* exact = is_exact ? b.Where(loop.input(1), count, 0) : nullptr;
    if (exact && FollowsFromShapes(exact)) {
      loop.SetInput(0, exact);
      loop.SetInput(1, b.Scalar(1, DType::kBool));
      Body(loop).end().SetInput(0, loop.input(1));
      return;
    }
    if (!stacks) return;
    loop.SetInput(0, count);
  }
  if (stacks) CutToPasses(loop, b);
}

void DropCondition(Node& loop, Builder& b) {
  if (!loop.input(0) || MayEndEarly(loop)) return;
  ReplaceUses(Body(loop).inputs[1], b.Scalar(1, DType::kBool));
  loop.SetInput(1, nullptr);
}

void CarryPassNumber(Node& loop, Builder& b) {
  Value* pass = Body(loop).inputs.front();
  if (!loop.input(0) && !pass->uses().empty()) ReplaceUses(pass, CarryCounter(loop, b).entering);
}

void ReshapePassNumber(Node& loop, Builder& b) {
  Builder inner = At(FirstNode(Body(loop)), b);
  Intercept(Body(loop).inputs.front(),
            [&](Value* pass) { return inner.Emit("Reshape", {pass, b.Ints(std::vector<int64_t>())}); });
}

// The true shape of each such tensor is carried beside it.
void StackOnlyElements(Node& loop, Builder& b) {
  Graph& body = Body(loop);
  std::vector<std::pair<Value*, Value*>> shapes;
  const Values results(std::from_range, StackedResults(loop));
  for (size_t i = 0; i < results.size(); ++i) {
    const size_t slot = body.outputs().size() - results.size() + i;
    Value* row = body.outputs()[slot];
    if (!MayBeEmpty(row)) continue;
    Builder inner = At(body.end(), b);
    body.end().SetInput(slot, NeverEmpty(inner, row, 0));
    Value* unknown = b.Ints(std::vector<int64_t>(row->rank(), 0));
    const Carried shape =
        Carry(loop, b, unknown, [&](Builder& last, Value* /*before*/) { return last.ShapeOf(row); });
    shapes.emplace_back(results[i], shape.last);
  }
  if (shapes.empty()) return;
  MovedForward(loop);
  for (const auto& [stacked, shape] : shapes) {
    Intercept(stacked, [&](Value* x) {
      const int64_t rank = x->rank();
      const Type type = std::exchange(
          x->type, {x->dtype(), b.model().symbols().FromDeclared(std::vector<int64_t>(rank, -1))});
      Value* cut =
          b.Emit("Slice", {x, b.Ints(std::vector<int64_t>(rank - 1, 0)), shape, b.Ints(Indices(1, rank))});
      cut->type = type;
      return cut;
    });
  }
}

}  // namespace p2o
