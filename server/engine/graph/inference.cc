#include "engine/graph/inference.h"

#include <algorithm>

#include "engine/base/checked_math.h"
#include "engine/graph/derived_lengths.h"
#include "engine/graph/onnx_inference.h"
#include "engine/graph/operand_checks.h"
#include "engine/graph/opsets.h"
#include "engine/graph/schema.h"
#include "engine/graph/slicing.h"

// ONNX's inference gives up on an operand that is only partly known. The rules here fill in what it leaves.

namespace p2o {
namespace {

// The elements of a 1-D operand, unknown where they are not tracked. Unset if even their number is.
std::optional<Shape> ListOperand(const Value* list) {
  if (!list) return std::nullopt;
  if (list->elements) return list->elements;
  const std::optional<int64_t> count = list->fixed_size();
  if (!count || *count > kMaxTrackedElements) return std::nullopt;
  return Shape(*count);
}

// A number of elements, as the product of the fixed lengths and that of the others.
struct Size {
  int64_t fixed = 1;
  Dim free = 1;
};

Size SizeOf(const Shape& lengths, Symbols& symbols) {
  Size size;
  for (const Dim length : lengths) {
    if (length.is_number()) {
      size.fixed = CheckedMul(size.fixed, length.value());
    } else {
      size.free = symbols.Mul(size.free, length);
    }
  }
  return size;
}

std::optional<Shape> ReshapedShape(const Node& node, Symbols& symbols) {
  const std::optional<Shape>& from = node.input(0)->type.shape;
  std::optional<Shape> to = ListOperand(node.input(1));
  if (!to) return std::nullopt;
  for (size_t i = 0; i < to->size() && !node.Int("allowzero", 0); ++i) {
    if ((*to)[i] == 0) (*to)[i] = from && i < from->size() ? (*from)[i] : Dim();
  }
  const Shape wanted = *to;
  // A lone unknown length is what remains, just as -1 is.
  auto rest = std::ranges::find(*to, Dim(-1));
  if (rest == to->end()) rest = std::ranges::find_if(*to, &Dim::is_unknown);
  const bool has_rest = rest != to->end();
  if (has_rest) *rest = 1;
  const Size before = from ? SizeOf(*from, symbols) : Size{1, Dim()};
  const Size after = SizeOf(*to, symbols);
  if (has_rest)
    *rest =
        symbols.ExactQuotient(symbols.Mul(before.free, before.fixed), symbols.Mul(after.free, after.fixed));
  const bool fits =
      has_rest ? after.fixed <= 0 || before.fixed % after.fixed == 0 : before.fixed == after.fixed;
  if (before.free == after.free && !fits)
    throw MalformedGraph(Format("shape {} cannot be reshaped to {}", ToString(*from), ToString(wanted)));
  return to;
}

std::optional<Shape> SlicedShape(const Node& node) {
  std::optional<Shape> shape = node.input(0)->type.shape;
  if (!shape) return std::nullopt;
  const auto slices = SlicedAxes(node);
  if (!slices) return Shape(shape->size());
  for (const AxisSlice& slice : *slices) {
    Dim& length = (*shape)[slice.axis];
    if (KeepsAll(slice, length)) continue;
    const std::optional<IndexRange> range = Resolve(slice, length);
    length = range ? Dim(range->count) : Dim();
  }
  return shape;
}

std::optional<Shape> ResizedShape(const Node& node, Symbols& symbols) {
  if (node.input(3)) return ListOperand(node.input(3));
  std::optional<Shape> shape = node.input(0)->type.shape;
  const auto scales = node.input(2) ? node.input(2)->AsReals() : std::nullopt;
  if (!shape || !scales || scales->size() != shape->size()) return std::nullopt;
  for (size_t i = 0; i < shape->size(); ++i) {
    const int64_t whole = SaturatedInt((*scales)[i]);
    (*shape)[i] = static_cast<double>(whole) == (*scales)[i] ? symbols.Mul((*shape)[i], whole) : Dim();
  }
  return shape;
}

std::optional<Shape> TiledShape(const Node& node, Symbols& symbols) {
  std::optional<Shape> shape = node.input(0)->type.shape;
  const std::optional<Shape> repeats = ListOperand(node.input(1));
  if (!shape || !repeats || repeats->size() != shape->size()) return std::nullopt;
  for (size_t i = 0; i < shape->size(); ++i) (*shape)[i] = symbols.Mul((*shape)[i], (*repeats)[i]);
  return shape;
}

std::optional<Shape> PaddedShape(const Node& node, Symbols& symbols) {
  std::optional<Shape> shape = node.input(0)->type.shape;
  if (!shape) return std::nullopt;
  const size_t rank = shape->size();
  const std::optional<Shape> pads = ListOperand(node.input(1));
  if (node.input(3) || !pads || pads->size() != 2 * rank) return Shape(rank);
  for (size_t i = 0; i < rank; ++i)
    (*shape)[i] = symbols.Add((*shape)[i], symbols.Add((*pads)[i], (*pads)[rank + i]));
  return shape;
}

std::optional<Shape> RangeShape(const Node& node) {
  const auto only = [&](size_t slot) { return ListOperand(node.input(slot)).value_or(Shape(1)).at(0); };
  return Shape{only(0) == 0 && only(2) == 1 && only(1).is_symbol() ? only(1) : Dim()};
}

std::optional<Shape> NonZeroShape(const Node& node) {
  const std::optional<std::vector<double>> values = node.input(0)->AsReals();
  if (!values) return std::nullopt;
  return Shape{node.input(0)->rank(), std::ssize(*values) - std::ranges::count(*values, 0)};
}

std::optional<Shape> OwnShape(const Node& node, Symbols& symbols) {
  if (node.op == "Resize") return ResizedShape(node, symbols);
  if (node.op == "Tile") return TiledShape(node, symbols);
  if (node.op == "Pad") return PaddedShape(node, symbols);
  if (node.op == "Range") return RangeShape(node);
  if (node.op == "NonZero") return NonZeroShape(node);
  return DerivedShape(node, symbols);
}

// Takes from `other` whatever `shape` does not know.
void Complete(std::optional<Shape>& shape, const std::optional<Shape>& other) {
  if (!shape) shape = other;
  if (!other || shape->size() != other->size()) return;
  for (size_t i = 0; i < shape->size(); ++i) {
    Dim& dim = (*shape)[i];
    if (dim.is_unknown() || (dim.is_symbol() && (*other)[i].is_number())) dim = (*other)[i];
  }
}

// ONNX, here and in its checker, allocates an axis for each element that such an operand is said to have.
void RequireShortShapeOperand(const Node& node) {
  const Value* shape = node.op == "ConstantOfShape"                  ? node.input(0)
                       : node.op == "Reshape" || node.op == "Expand" ? node.input(1)
                                                                     : nullptr;
  if (!shape || !shape->type.shape) return;
  for (const Dim length : *shape->type.shape) {
    if (length.is_number() && length.value() > kMaxRank) throw MalformedGraph("a tensor has too many axes");
  }
}

std::vector<Type> RawTypes(const Node& node, Symbols& symbols) {
  RequireShortShapeOperand(node);
  const Value* x = node.input(0);
  if (node.op == "Reshape") return {{x->dtype(), ReshapedShape(node, symbols)}};
  if (node.op == "Slice") return {{x->dtype(), SlicedShape(node)}};
  std::vector<Type> types = InferWithOnnx(node);
  RequireFittingLengths(node);
  Complete(types.front().shape, OwnShape(node, symbols));
  return types;
}

void RequireMatchingTypes(const Node& node) {
  const Values& inputs = node.inputs();
  const auto differs = [&](const Value* input) { return input && input->dtype() != inputs.front()->dtype(); };
  if (inputs.empty() || std::ranges::none_of(inputs, differs)) return;
  for (const TypeGroup& group : TypeGroups(node, kDialectOpset)) {
    for (const size_t slot : group.inputs) {
      const DType first = inputs[group.inputs.front()]->dtype();
      if (inputs[slot]->dtype() == first) continue;
      throw Unsupported(Format("{} cannot mix {} and {}", node.op, Name(first), Name(inputs[slot]->dtype())));
    }
  }
}

}  // namespace

void InferTypes(Node& node, Symbols& symbols) {
  std::vector<Type> types = RawTypes(node, symbols);
  RequireMatchingTypes(node);
  for (size_t i = 0; i < types.size(); ++i) {
    Type& type = types[i];
    if (type.dtype == DType::kUndefined) throw InternalError(Format("ONNX infers no type for {}", node.op));
    Complete(type.shape, node.output(i)->type.shape);
    if (type.shape) {
      if (std::ssize(*type.shape) > kMaxRank) throw MalformedGraph("a tensor has too many axes");
      for (Dim& dim : *type.shape) {
        if (dim.is_unknown() && !type.is_sequence) dim = symbols.Fresh();
        if (dim.is_number() && dim.value() < 0) {
          throw MalformedGraph(Format("{} would produce the shape {}", node.op, ToString(*type.shape)));
        }
      }
    }
    node.output(i)->type = std::move(type);
  }
}

}  // namespace p2o
