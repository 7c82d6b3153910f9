#pragma once

#include <optional>

#include "engine/ops/sequence/elements.h"
#include "engine/ops/sequence/stack.h"

namespace p2o {

// A tensor array while it is lowered: a stack, and then elements that are still values of their own. An array
// that no run-time index, branch or loop touches is all tail, and costs no nodes.
struct Array {
  Stack head;
  Value* head_length = nullptr;  // 0-D int64.
  Elements tail;
};

// A variable holds one value, so an array is the result of a node that no runtime knows. Only Unwrap looks at
// that result, so the node is dead from the start.
Value* Wrap(Builder& b, const Array& array);
// Any other value stands for an array that nothing has written.
Array Unwrap(Builder& b, const Value* value);

Array ArrayOf(Builder& b, Stack stack);
Value* Length(Builder& b, const Array& array);  // 0-D.
// All the elements. Every use of the head goes through here.
Stack Pack(Builder& b, const Array& array);
// The same for a wrapped array, which is packed where it is defined, and only once for all its readers.
Stack PackOnce(Builder& b, Value* wrapped);
// What PackOnce has made of an array that has a tail, if anything.
std::optional<Stack> PackedBefore(Builder& b, const Value* wrapped);

// A head whose elements are not to be had: packing it fails, which IsNeeded reports.
Stack HiddenHead(Builder& b);
bool IsNeeded(const Stack& hidden);

// x - y for two values of one element each, if it is the same in every run.
std::optional<int64_t> KnownDifference(const Value* x, const Value* y);

}  // namespace p2o
