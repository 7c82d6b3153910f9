#include "engine/ops/math/lines.h"

#include <utility>

namespace p2o {

Values AlongAxis(Builder& b, Value* x, int64_t axis, const std::function<Values(Value*, int64_t)>& compute) {
  if (x->rank() > 0) return compute(x, x->Axis(axis));
  Values results = compute(b.AsVector(x), NormalizeAxis(axis, 1));
  for (Value*& result : results) result = b.AsScalar(result);
  return results;
}

Value* LaidAlong(Builder& b, Value* vector, const Value* x, int64_t axis) {
  return b.Unsqueeze(vector, Indices(1, x->rank() - x->Axis(axis)));
}

Values ForDoublingSteps(Builder& b, Value* limit, Values state,
                        const std::function<Values(Value*, const Values&)>& update) {
  limit = b.AsScalar(limit);
  if (const std::optional<double> known = limit->AsReal()) {
    for (int bit = 0; bit < 63 && static_cast<double>(int64_t{1} << bit) < *known; ++bit)
      state = update(b.Int(int64_t{1} << bit), state);
    return state;
  }
  state.push_back(b.Int(1));
  state = b.Loop(nullptr, b.Less(1, limit), state, [&](Value* /*pass*/, const Values& carried) {
    Values next = update(carried.back(), Values(carried.begin(), carried.end() - 1));
    next.push_back(b.Mul(carried.back(), 2));
    return LoopStep{.condition = b.Less(next.back(), limit), .carried = next};
  });
  state.pop_back();
  return state;
}

Values Scan(Builder& b, Values x, int64_t axis,
            const std::function<Values(const Values&, const Values&)>& combine) {
  Value* length = b.Length(x.front(), axis);
  Value* positions = b.Iota(length);
  return ForDoublingSteps(b, length, std::move(x), [&](Value* step, const Values& later) {
    Value* is_done = b.Less(positions, step);
    Value* sources = b.Where(is_done, 0, b.Sub(positions, step));
    Values earlier;
    for (Value* part : later) earlier.push_back(b.Gather(part, sources, axis));
    Values combined = combine(earlier, later);
    for (size_t i = 0; i < combined.size(); ++i)
      combined[i] = b.Where(LaidAlong(b, is_done, later[i], axis), later[i], combined[i]);
    return combined;
  });
}

}  // namespace p2o
