#pragma once

#include <memory>
#include <span>

#include "engine/graph/builder.h"

namespace p2o {

// How one variable of a `while` passes through ONNX's Loop. It starts as the cheapest guess, and the body is
// lowered again whenever it refutes one.
class Carrier {
 public:
  using Cursor = std::span<Value* const>;  // Each carrier removes its own values from the front.

  Carrier() = default;
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;
  virtual ~Carrier() = default;

  // The values to carry into the first pass.
  virtual Values Start(Builder& b) = 0;
  // The variable, as the body sees it.
  virtual Value* Enter(Builder& b, Value* pass, Cursor& carried) = 0;
  // Adds to `step` what the body leaves, and returns null. If the guess was wrong, returns the next one.
  virtual std::unique_ptr<Carrier> Leave(Builder& b, Value* next, LoopStep& step) = 0;
  // The variable after the loop.
  virtual Value* Finish(Builder& b, Cursor& carried, Cursor& scanned) = 0;
};

// What becomes of an array after its loop.
enum class ArrayUse : uint8_t {
  kNone,
  kStacked,  // So its elements have one shape, whether or not their types show it.
  kOther,
};

// With `may_count`, the body sees a counter in terms of the pass's number, which relates it to arrays'
// lengths.
std::unique_ptr<Carrier> CarryTensor(Value* initial, bool may_count);
std::unique_ptr<Carrier> CarryArray(Builder& b, const Value* initial, ArrayUse use);

// True for the constant that Paddle 2 puts in a variable that Python has not yet assigned.
bool IsUnassigned(const Value* value);

}  // namespace p2o
