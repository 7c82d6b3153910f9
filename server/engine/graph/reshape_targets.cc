#include "engine/graph/reshape_targets.h"

namespace p2o {

Value* RemainingLength(Builder& b, Value* from, Value* to) {
  const auto product = [&](Value* lengths) { return b.Reduce("ReduceProd", lengths, {0}, true); };
  const auto without_zeros = [&](Value* lengths) {
    return product(b.Where(b.Equal(lengths, 0), 1, lengths));
  };
  return b.Div(b.Where(b.Equal(product(to), 0), without_zeros(from), product(from)), without_zeros(to));
}

}  // namespace p2o
