#pragma once

#include <string_view>

#include "engine/ops/op.h"

namespace p2o {

// How the rows of an operator's LoD operands divide into sequences. paddle/legacy/lod.cc supplies that as the
// operand `counts`, and as `steps` too if all are equally long. Without them there is one sequence.
//
// A table is such an operand: [rows, ...]. A batch is its padded form: [sequences, steps, ...].
class Sequences {
 public:
  Sequences(const Op& op, Builder& b, Value* table);

  bool is_ragged() const { return is_ragged_; }
  // These are 1-D and int64.
  Value* count() const { return b_.Length(lengths_, 0); }
  Value* lengths() const { return lengths_; }
  Value* longest() const { return longest_; }

  // `fill` is one number or one step.
  Value* ToBatch(Value* table, const Operand& fill = 0) const;
  Value* ToTable(Value* batch) const;
  // The same with the steps first.
  Value* ToTimeMajor(Value* table) const;
  Value* FromTimeMajor(Value* batch) const;

  // [sequences, steps]: false for the padding.
  Value* IsInside() const;
  Value* Reversed(Value* table) const;

  // These give a row for each sequence. `neutral` is a number that leaves the reduction as it is.
  Value* Reduce(std::string_view op, Value* table, double neutral = 0) const;
  Value* First(Value* table) const;
  Value* Last(Value* table) const;

 private:
  bool is_one() const { return lengths_->fixed_size() == 1; }
  Value* Ends() const;

  Builder& b_;
  Value* lengths_;
  Value* longest_;
  bool is_ragged_ = false;
};

// For an operator that makes a sequence of each entry of `batch`, in a graph that can take only one.
void RequireSavedBatch(const Op& op, const Value* batch);

}  // namespace p2o
