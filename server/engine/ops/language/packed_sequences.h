#pragma once

#include "engine/ops/language/attention.h"

namespace p2o {

// Sequences that lie one after another along a tensor's first axis. Attention pads them to the longest, as a
// mask over all tokens would grow with the square of their number.
class PackedSequences {
 public:
  // `bounds` holds each one's start, and then the last one's end. `lengths` may be null, or else shorten
  // them.
  PackedSequences(Builder& b, Value* packed, Value* bounds, Value* lengths = nullptr);

  Value* lengths() const { return lengths_; }
  // [tokens, ...] to [sequences, longest, ...]. The padding repeats a token.
  Value* Padded(Value* x) const;
  // The inverse. A token outside every sequence is zero.
  Value* Packed(Value* padded) const;

 private:
  Builder& b_;
  Value* tokens_;
  Value* starts_;
  Value* lengths_;
  Value* longest_;
};

// Gives `attention` these operands of [tokens, heads, width], padded, and hides the keys' padding.
void PadOperands(Builder& b, Attention& attention, const PackedSequences& queries,
                 const PackedSequences& keys);

// The lengths of the sequences between the bounds.
Value* LengthsBetween(Builder& b, Value* bounds);
// For each of `places`, how many of the vector `bounds` lie at or before it.
Value* BoundsPassed(Builder& b, Value* bounds, Value* places);

}  // namespace p2o
