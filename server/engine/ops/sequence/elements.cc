#include "engine/ops/sequence/elements.h"

#include <algorithm>

namespace p2o {
namespace {

constexpr int64_t kBranches = 16;

Value* Fork(Builder& b, const Values& branches) {
  const Type type{.dtype = DType::kFloat32, .is_sequence = true};
  return b.EmitForeign(kLoweringDomain, "Elements", branches, {}, {type}).front();
}

Value* WithLeaf(Builder& b, const Value* tree, int64_t leaves, int64_t leaf, Value* element) {
  if (leaves == 1) return element;
  leaves /= kBranches;
  Values branches = tree ? tree->producer()->inputs() : Values();
  branches.resize(std::max(std::ssize(branches), leaf / leaves + 1));
  Value*& branch = branches[leaf / leaves];
  branch = WithLeaf(b, branch, leaves, leaf % leaves, element);
  return Fork(b, branches);
}

}  // namespace

Value* Elements::At(int64_t place) const {
  Value* branch = tree;
  for (int64_t below = leaves / kBranches; below > 0; below /= kBranches)
    branch = branch->producer()->input((first + place) / below % kBranches);
  return branch;
}

Values Elements::All() const {
  Values all;
  for (int64_t place = 0; place < count; ++place) all.push_back(At(place));
  return all;
}

Elements Elements::With(Builder& b, int64_t place, Value* element) const {
  Elements changed = *this;
  if (first + place == leaves) {
    changed.tree = Fork(b, tree);
    changed.leaves *= kBranches;
  }
  changed.tree = WithLeaf(b, changed.tree, changed.leaves, first + place, element);
  changed.count = std::max(count, place + 1);
  return changed;
}

// The shorter side moves up.
Elements Elements::Without(Builder& b, int64_t place) const {
  const bool moves_front = place < count / 2;
  Elements rest = moves_front ? Part(1, count) : Part(0, count - 1);
  for (int64_t i = moves_front ? 0 : place; i < (moves_front ? place : rest.count); ++i)
    rest = rest.With(b, i, At(moves_front ? i : i + 1));
  return rest;
}

}  // namespace p2o
