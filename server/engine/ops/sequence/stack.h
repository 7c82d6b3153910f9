#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

// Any number of tensors of one rank, held in plain tensors. ONNX's Sequence type would do the same, but
// Accelerators lack it, and Loop takes it only from opset 13.
struct Stack {
  Value* rows = nullptr;  // The elements along axis 0, padded to one shape. Null if there are none.
  // For each axis of an element: every element's length there, or null if all have the length of `rows`.
  Values lengths;
};

// `rows` as a stack that needs no padding.
Stack UniformStack(Value* rows);

// What the elements of a stack share. A length is unknown where they may differ. Unset if there are none.
using ElementType = std::optional<Type>;
ElementType TypeOfElements(const Stack& stack);
// The narrowest type with which both stacks can pass through one branch or loop.
ElementType Cover(const ElementType& a, const ElementType& b);
// The same elements, with lengths for just the axes that `element` leaves unknown.
Stack Widen(Builder& b, Stack stack, const ElementType& element);

// The tensors that make up a stack, and the reverse, which removes them from the front of `parts`.
Values Parts(const Stack& stack);
Stack TakeStack(const ElementType& element, std::span<Value* const>& parts);

Stack Join(Builder& b, std::vector<Stack> stacks);
// Bounds are 1-D, and count as Python's do.
Stack SliceStack(Builder& b, Stack stack, const IntList& first, const IntList& end);
// `index` is 0-D. A write past the end leaves empty elements before it.
Value* ReadElement(Builder& b, const Stack& stack, Value* index);
Stack WriteElement(Builder& b, Stack stack, Value* index, Value* element);

// Each element's length on an axis.
Value* ElementLengths(Builder& b, const Stack& stack, int64_t axis);
// The rows without padding, for elements that have one shape.
Value* UnpaddedRows(Builder& b, const Stack& stack);
// `part` with the lengths of `like` on every axis but `axis`. It has them already, unless it is made of no
// elements, and so has lengths of 0 wherever those of an element are dynamic.
Value* FitForConcat(Builder& b, Value* part, Value* like, int64_t axis);
// The elements end to end along an axis, on which alone they may differ.
Value* ConcatElements(Builder& b, const Stack& stack, int64_t axis);

}  // namespace p2o
