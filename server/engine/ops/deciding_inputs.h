#pragma once

#include <string>

#include "engine/graph/model.h"

namespace p2o {

// Words for a warning: which of the model's inputs something depends on, such as `axis 0 of the input "x"` or
// `the values of the input "count"`. They may name too many, and say only "the inputs" if none is found.
class DecidingInputs {
 public:
  explicit DecidingInputs(Model& model) : model_(model) {}

  std::string OfElements(const Value* x);
  std::string OfRank(const Value* x);
  // A phrase for the length itself: that axis of an input, or `a length that depends on ...`.
  std::string NameLength(const Value* x, int64_t axis);
  // True if a length of `x` is the number of elements that pass a test, so that any input can make it 0.
  bool IsSelection(const Value* x, Dim length);

 private:
  Model& model_;
  int64_t steps_left_ = 1'000'000;  // For all questions, so that many warnings cost no more than a few.
};

}  // namespace p2o
