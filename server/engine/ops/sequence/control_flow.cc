#include <set>
#include <utility>

#include "engine/ops/possible_shapes.h"
#include "engine/ops/sequence/array.h"
#include "engine/ops/sequence/carrier.h"
#include "engine/ops/sequence/families.h"
#include "engine/ops/sequence/scanned_lengths.h"

namespace p2o {
namespace {

// Replaces the arrays among an If's results by their tensors, whose form depends on what both branches hold.
// Returns the arrays that those make.
Values UnpackArrays(Builder& b, Node& node) {
  std::array branches = {Builder(b.model(), node.bodies[0]->end()),
                         Builder(b.model(), node.bodies[1]->end())};
  for (Builder& branch : branches) branch.set_origin(b.origin());
  const Values results = node.outputs();
  while (!node.outputs().empty()) node.RemoveOutput(node.outputs().size() - 1);
  std::array<Values, 2> tensors;
  std::array<Values, 2> parts;
  std::vector<ElementType> elements;
  for (size_t slot = 0; slot < results.size(); ++slot) {
    const auto output = [&](size_t i) { return node.bodies[i]->outputs()[slot]; };
    if (!results[slot]->type.is_sequence) {
      node.AddOutput(results[slot]);
      for (const size_t i : {0, 1}) tensors.at(i).push_back(output(i));
      continue;
    }
    const auto packed = [&](size_t i) { return Pack(branches.at(i), Unwrap(branches.at(i), output(i))); };
    const std::array stacks = {packed(0), packed(1)};
    elements.push_back(Cover(TypeOfElements(stacks[0]), TypeOfElements(stacks[1])));
    for (const size_t i : {0, 1})
      parts.at(i).append_range(Parts(Widen(branches.at(i), stacks.at(i), elements.back())));
  }
  for (const size_t i : {0, 1}) {
    tensors.at(i).append_range(parts.at(i));
    node.bodies[i]->end().SetInputs(tensors.at(i));
  }
  Values added;
  for (size_t i = 0; i < parts[0].size(); ++i) {
    const Type type = b.model().symbols().Join(parts[0][i]->type, parts[1][i]->type);
    node.AddOutput(added.emplace_back(b.model().NewValue(type)));
  }
  Values arrays;
  std::span<Value* const> rest = added;
  for (const ElementType& element : elements) arrays.push_back(Wrap(b, ArrayOf(b, TakeStack(element, rest))));
  return arrays;
}

// Builder::If, for results that may be arrays or unassigned.
Values Branch(Builder& b, Value* condition, const std::function<Values()>& then,
              const std::function<Values()>& otherwise) {
  Values unassigned;
  const auto only_assigned = [&](Values values) {
    unassigned.resize(std::max(unassigned.size(), values.size()));
    for (size_t i = 0; i < values.size(); ++i) {
      if (IsUnassigned(values[i])) unassigned[i] = std::exchange(values[i], nullptr);
    }
    return values;
  };
  Values results =
      b.If(condition, [&] { return only_assigned(then()); }, [&] { return only_assigned(otherwise()); });
  NoteShapesOfBranches(b, results);
  std::vector<size_t> joined_arrays;
  for (size_t i = 0; i < results.size(); ++i) {
    Value*& result = results[i];
    if (!result) result = unassigned[i];
    if (result && result->type.is_sequence && result->producer() && result->producer()->Is("If"))
      joined_arrays.push_back(i);
  }
  if (joined_arrays.empty()) return results;
  const Values arrays = UnpackArrays(b, *results[joined_arrays.front()]->producer());
  for (size_t i = 0; i < joined_arrays.size(); ++i) results[joined_arrays[i]] = arrays.at(i);
  return results;
}

// Of a condition with several elements, Paddle tests the first.
Value* FirstElement(Builder& b, Value* condition) {
  return condition->fixed_size() == 1 ? condition : b.Gather(b.AsVector(condition), b.Int(0));
}

Values If(const Op& op, Builder& b) {
  return Branch(
      b, FirstElement(b, op.Input("cond")), [&] { return op.LowerBlock(0, {}); },
      [&] { return op.LowerBlock(1, {}); });
}

// The old format's reader makes an `if` of a choice between two branches, so that one does not get here.
Values SelectInput(const Op& op, Builder& b) {
  const Values choices = op.InputsOrNull("x");
  Value* mask = op.Scalar("mask", DType::kInt64);
  Values chosen = choices.at(0);
  for (size_t i = 1; i < choices.size(); ++i)
    chosen = Branch(b, b.Equal(mask, i), [&] { return choices[i]; }, [&] { return chosen; });
  return chosen;
}

// The results that are not chosen stay as they were.
Values SelectOutput(const Op& op, Builder& b) {
  Values results = op.InputsOrNull("before");
  results.resize(op.result_count());  // In PIR they had no value.
  Value* x = op.InputsOrNull("x").at(0);
  Value* mask = op.Scalar("mask", DType::kInt64);
  for (size_t i = 0; i < results.size(); ++i)
    results[i] =
        results[i] ? Branch(b, b.Equal(mask, i), [&] { return x; }, [&] { return results[i]; }).front() : x;
  return results;
}

using Carriers = std::vector<std::unique_ptr<Carrier>>;

Carriers FirstGuesses(const Op& op, Builder& b) {
  Values initial = op.InputsOrNull("init");
  // A branch of the body may hand on a placeholder, so it needs its rank before the first pass.
  for (const int64_t i : op.Ints("placeholders")) {
    const std::optional<Shape> declared = op.DeclaredType(i).shape;
    if (declared && initial.at(i) && initial[i]->fixed_size() == 1)
      initial[i] = b.Reshape(initial[i], std::vector<int64_t>(declared->size(), 1));
  }
  std::vector<bool> is_array(initial.size());
  for (size_t i = 0; i < initial.size(); ++i)
    is_array[i] = initial[i] ? initial[i]->type.is_sequence : op.DeclaredType(i).is_sequence;
  const bool has_arrays = std::ranges::contains(is_array, true);
  const std::set<int64_t> stacked(std::from_range, op.Ints("stacked_results"));
  Carriers carriers;
  for (size_t i = 0; i < initial.size(); ++i) {
    ArrayUse use = op.IsResultUsed(i) ? ArrayUse::kOther : ArrayUse::kNone;
    if (stacked.contains(static_cast<int64_t>(i))) use = ArrayUse::kStacked;
    carriers.push_back(is_array[i]
                           ? CarryArray(b, initial[i], use)
                           : CarryTensor(initial[i] ? initial[i] : b.Filler(op.DeclaredType(i)), has_arrays));
  }
  return carriers;
}

// Leaves Builder::Loop before it makes a node of a body that rests on a wrong guess.
struct GuessRefuted : std::exception {};

LoopStep LowerPass(const Op& op, Builder& b, Carriers& carriers, Value* pass, Carrier::Cursor carried) {
  Values arguments;
  for (const auto& carrier : carriers) arguments.push_back(carrier->Enter(b, pass, carried));
  const Values next = op.LowerBlock(0, arguments);
  if (!next.front()) throw MalformedGraph("nothing produces its next condition");
  LoopStep step{.condition = FirstElement(b, next.front())};
  bool is_refuted = false;
  for (size_t i = 0; i < carriers.size(); ++i) {
    if (std::unique_ptr<Carrier> better = carriers[i]->Leave(b, next.at(i + 1), step)) {
      carriers[i] = std::move(better);
      is_refuted = true;
    }
  }
  if (is_refuted) throw GuessRefuted();
  return step;
}

Values While(const Op& op, Builder& b) {
  Carriers carriers = FirstGuesses(op, b);
  Value* condition = FirstElement(b, op.Input("cond"));
  if (condition->AsReal() == 0) return op.InputsOrNull("init");
  while (true) {
    Values initial;
    for (const auto& carrier : carriers) initial.append_range(carrier->Start(b));
    Values outputs;
    try {
      outputs = b.Loop(nullptr, condition, initial, [&](Value* pass, const Values& carried) {
        return LowerPass(op, b, carriers, pass, carried);
      });
    } catch (const GuessRefuted&) {
      continue;
    }
    RestoreScannedLengths(b, outputs);
    Carrier::Cursor carried = outputs;
    Carrier::Cursor scanned = carried.subspan(initial.size());
    Values results;
    for (const auto& carrier : carriers) results.push_back(carrier->Finish(b, carried, scanned));
    return results;
  }
}

// A branch may copy a variable that only the other branch writes.
Values Assign(const Op& op, Builder& /*b*/) { return op.InputsOrNull("x"); }

constexpr auto kLowerings = std::to_array<Lowering>({
    {"assign", Assign},
    {"assign_array", Assign},
    {"assign_out", Assign},
    {"if", If},
    {"select_input", SelectInput},
    {"select_output", SelectOutput},
    {"while", While},
});

}  // namespace

Lowerings ControlFlowLowerings() { return kLowerings; }

}  // namespace p2o
