#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// The cross entropy between sigmoid(logit) and a probability.
inline Value* LogisticLoss(Builder& b, Value* logit, const Operand& probability) {
  return b.Sub(b.Emit("Softplus", {logit}), b.Mul(logit, probability));
}

}  // namespace p2o
