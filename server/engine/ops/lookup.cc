#include "engine/ops/lookup.h"

#include <map>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Distinct SortedDistinct(Builder& b, const std::vector<int64_t>& elements) {
  std::map<int64_t, std::vector<int64_t>> places;
  for (int64_t i = 0; i < std::ssize(elements); ++i) places[elements[i]].push_back(i);
  std::vector<int64_t> values;
  std::vector<int64_t> firsts;
  std::vector<int64_t> groups(elements.size());
  for (const auto& [value, own] : places) {
    for (const int64_t place : own) groups[place] = std::ssize(values);
    values.push_back(value);
    firsts.push_back(own.front());
  }
  return {b.Ints(values), b.Ints(firsts), b.Ints(groups)};
}

}  // namespace

Distinct DistinctOf(Builder& b, Value* x, bool sorted) {
  constexpr int64_t kMostFolded = 1 << 12;
  if (sorted && x->constant && x->constant->size() <= kMostFolded)
    return SortedDistinct(b, x->constant->Ints());
  const Values results = b.EmitMany("Unique", {x}, {{"sorted", sorted}}, 4);
  return {results[0], results[1], results[2]};
}

Value* PlacesIn(Builder& b, Value* table, Value* wanted) {
  Value* length = b.Length(table, 0);
  const Distinct all = DistinctOf(b, b.Concat({table, b.AsVector(wanted)}));
  Value* firsts = b.Gather(all.firsts, b.Slice(all.groups, {0}, length, {kToEnd}));
  return ReshapeExactly(b, b.Min(firsts, length), b.ShapeOf(wanted));
}

Value* RowsOrZeros(Builder& b, Value* x, Value* places) {
  Value* zeros = b.Full(b.Concat({b.Ints({1}), b.ShapeOf(x, 1, kToEnd)}), 0, x->dtype());
  return b.Gather(b.Concat({x, zeros}), places);
}

}  // namespace p2o
