#include "engine/ops/computed_axis.h"

#include <span>
#include <vector>

namespace p2o {
namespace {

Value* FromFront(Builder& b, Value* axes, int64_t rank) { return b.Emit("Mod", {axes, b.Int(rank)}); }

Values Choose(Builder& b, Value* axis, std::span<const int64_t> candidates,
              const std::function<Values(int64_t)>& lower) {
  const auto first = [&] { return lower(candidates.front()); };
  if (candidates.size() == 1) return first();
  return b.If(b.Equal(axis, candidates.front()), first,
              [&] { return Choose(b, axis, candidates.subspan(1), lower); });
}

}  // namespace

Values OnComputedAxis(Builder& b, Value* axis, int64_t rank, const std::function<bool(int64_t)>& fits,
                      const std::function<Values(int64_t)>& lower) {
  std::vector<int64_t> candidates = Indices(0, rank);
  std::erase_if(candidates, std::not_fn(fits));
  if (candidates.empty()) throw MalformedGraph("no axis fits the shapes of its operands");
  return Choose(b, FromFront(b, axis, rank), candidates, lower);
}

Value* AxisFlags(Builder& b, Value* axes, int64_t rank) {
  Value* matches = b.Equal(b.Unsqueeze(FromFront(b, axes, rank), {1}), b.Ints(Indices(0, rank)));
  return b.Cast(b.Reduce("ReduceSum", b.Cast(matches, DType::kInt32), {0}, false), DType::kBool);
}

}  // namespace p2o
