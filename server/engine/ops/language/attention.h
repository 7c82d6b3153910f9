#pragma once

// Attention, written out in the form that passes/fuse_attention.cc finds.

#include <optional>

#include "engine/graph/builder.h"

namespace p2o {

struct Attention {
  // [batch, tokens, heads, width]. Each head of the keys and values serves a run of the queries' heads.
  Value* q = nullptr;
  Value* k = nullptr;
  Value* v = nullptr;
  std::optional<double> scale;  // By default 1 / sqrt(width).
  double soft_cap = 0;          // If positive, tanh keeps the scores within it.
  bool is_causal = false;       // Query i sees the keys up to i, whatever their number.
  // These may be null. They broadcast to [batch, heads, queries, keys].
  Value* bias = nullptr;
  Value* visible = nullptr;

  // Hides the keys where `flags` do not hold.
  void Restrict(Builder& b, Value* flags) { visible = visible ? b.And(visible, flags) : flags; }
  // [queries, keys]: how far each key lies after each query.
  Value* Distances(Builder& b) const;
  // Sets the bias to the part of `mask` that the queries and keys cover.
  void TakeCornerAsBias(Builder& b, Value* mask);
};

// [batch, queries, heads, width], in the type of q. A query that sees no key gives zeros, as in the kernels.
Value* Attend(Builder& b, const Attention& attention);
// [batch, queries, heads]: the logarithm of the softmax's divisor, or -inf.
Value* LogSumExp(Builder& b, const Attention& attention);

// Repeats each index of `axis` so that its length becomes that of the queries' heads.
Value* RepeatedForHeads(Builder& b, Value* x, int64_t axis, Value* q);
// [batch, tokens, heads, width] to [batch, heads, tokens, width], or back.
Value* SwapHeadsAndTokens(Builder& b, Value* x);
// [batch, tokens, heads, width] to [batch, tokens, heads * width].
Value* JoinHeads(Builder& b, Value* x);
// A number for each sample, as int64 that broadcasts against the scores.
Value* PerSample(Builder& b, Value* numbers);

}  // namespace p2o
