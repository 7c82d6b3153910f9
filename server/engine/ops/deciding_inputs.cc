#include "engine/ops/deciding_inputs.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "engine/graph/traits.h"

namespace p2o {
namespace {

// What is asked about a value.
enum class Aspect : uint8_t { kElements, kShape, kRank };

// From this operand on, the elements decide the shape of the result.
struct Shaping {
  std::string_view op;
  size_t first_slot;
};

constexpr auto kShapings = std::to_array<Shaping>({
    {"Compress", 1},
    {"ConstantOfShape", 0},
    {"Expand", 1},
    {"If", 0},
    {"Loop", 0},
    {"NonMaxSuppression", 0},
    {"NonZero", 0},
    {"Pad", 1},
    {"Range", 0},
    {"Reshape", 1},
    {"Resize", 1},
    {"Slice", 1},
    {"Split", 1},
    {"Tile", 1},
    {"TopK", 1},
    {"Unique", 0},
});

Aspect AspectOfOperand(const Node& node, size_t slot, Aspect of_result) {
  if (Has(node, Trait::kReadsOnlyShape))
    return of_result == Aspect::kElements ? Aspect::kShape : Aspect::kRank;
  if (of_result == Aspect::kRank) return node.bodies.empty() || slot > 1 ? Aspect::kRank : Aspect::kElements;
  const auto* shaping = std::ranges::find(kShapings, node.op, &Shaping::op);
  return shaping != kShapings.end() && slot >= shaping->first_slot ? Aspect::kElements : of_result;
}

std::optional<std::string> AsAxisOfInput(Model& model, Dim length) {
  if (!length.is_symbol()) return std::nullopt;
  for (const Value* input : model.graph().inputs) {
    if (!input->type.shape || input->name.empty()) continue;
    const auto axis = std::ranges::find(input->shape(), length);
    if (axis != input->shape().end())
      return Format("axis {} of the input {}", axis - input->shape().begin(), Quoted(input->name));
  }
  return std::nullopt;
}

// The earliest value that has this length too.
const Value* FirstHolder(const Value* x, Dim length, int64_t& steps_left) {
  const auto holds = [&](const Value* y) {
    return y && y->type.shape && std::ranges::contains(y->shape(), length);
  };
  while (x->producer() && --steps_left > 0) {
    const auto holder = std::ranges::find_if(x->producer()->inputs(), holds);
    if (holder == x->producer()->inputs().end()) break;
    x = *holder;
  }
  return x;
}

// One walk from a value back to the inputs.
class Trace {
 public:
  Trace(Model& model, const Value* x, Aspect aspect, int64_t& steps_left) : model_(model) {
    Ask(x, aspect);
    while (!pending_.empty() && (steps_left -= 1 + std::ssize(model.graph().inputs)) > 0) {
      const auto [value, asked] = pending_.back();
      pending_.pop_back();
      Visit(value, asked);
    }
  }

  // Leaves out the axes of inputs that `x` has unchanged, such as the batch, unless nothing else is named.
  void Disregard(const Value* x) {
    for (const Dim length : x->shape()) {
      const std::optional<std::string> axis = AsAxisOfInput(model_, length);
      if (axis && by_shapes_.size() > 1) by_shapes_.erase(*axis);
    }
  }

  // Values are the likelier cause, so shapes are named only where there are none.
  std::string Words() const {
    constexpr size_t kMostNamed = 4;
    const std::set<std::string>& causes = by_values_.empty() ? by_shapes_ : by_values_;
    if (causes.empty() || causes.size() > kMostNamed) return "the inputs";
    std::string words;
    for (const std::string& cause : causes) words += (words.empty() ? "" : " and ") + cause;
    return words;
  }

 private:
  void Ask(const Value* x, Aspect aspect) {
    if (!x || x->constant || (aspect == Aspect::kRank && x->type.shape)) return;
    if (seen_.emplace(x, aspect).second) pending_.emplace_back(x, aspect);
  }

  // True if each is a number or an axis of an input.
  bool NameAll(const std::optional<std::vector<Dim>>& lengths) {
    if (!lengths) return false;
    std::vector<std::string> axes;
    for (const Dim length : *lengths) {
      if (length.is_number()) continue;
      const std::optional<std::string> axis = AsAxisOfInput(model_, length);
      if (!axis) return false;
      axes.push_back(*axis);
    }
    by_shapes_.insert_range(axes);
    return true;
  }

  void Visit(const Value* x, Aspect aspect) {
    if (NameAll(aspect == Aspect::kElements ? x->elements : x->type.shape)) return;
    const Node* node = x->producer();
    if (!node && std::ranges::contains(model_.graph().inputs, x)) {
      if (!x->name.empty()) by_values_.insert(Format("the values of the input {}", Quoted(x->name)));
      return;
    }
    if (!node) return;  // A loop carries it.
    for (size_t slot = 0; slot < node->inputs().size(); ++slot)
      Ask(node->input(slot), AspectOfOperand(*node, slot, aspect));
    for (const auto& body : node->bodies) {
      for (const Value* result : body->outputs()) Ask(result, aspect);
    }
  }

  Model& model_;
  std::vector<std::pair<const Value*, Aspect>> pending_;
  std::set<std::pair<const Value*, Aspect>> seen_;
  std::set<std::string> by_values_;
  std::set<std::string> by_shapes_;
};

}  // namespace

std::string DecidingInputs::OfElements(const Value* x) {
  return Trace(model_, x, Aspect::kElements, steps_left_).Words();
}

std::string DecidingInputs::OfRank(const Value* x) {
  return Trace(model_, x, Aspect::kRank, steps_left_).Words();
}

std::string DecidingInputs::NameLength(const Value* x, int64_t axis) {
  if (std::optional<std::string> name = AsAxisOfInput(model_, x->dim(axis))) return *std::move(name);
  const Value* holder = FirstHolder(x, x->dim(axis), steps_left_);
  Trace trace(model_, holder, Aspect::kShape, steps_left_);
  trace.Disregard(holder);
  return "a length that depends on " + trace.Words();
}

bool DecidingInputs::IsSelection(const Value* x, Dim length) {
  const Node* node = FirstHolder(x, length, steps_left_)->producer();
  return node && (node->Is("NonZero") || node->Is("Compress") || node->Is("NonMaxSuppression"));
}

}  // namespace p2o
