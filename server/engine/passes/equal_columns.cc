#include "engine/passes/equal_columns.h"

#include <algorithm>
#include <cstring>

#include "engine/base/cancellation.h"
#include "engine/graph/builder.h"
#include "engine/graph/slicing.h"
#include "engine/graph/traits.h"

namespace p2o {
namespace {

using Ids = EqualColumns::Ids;

constexpr int64_t kMostColumns = 1024;
constexpr int kMostNodes = 32;

// The lengths after an axis, but for those of 1.
Shape LengthsAfter(const Value* x, int64_t axis) {
  Shape lengths(x->shape().begin() + axis + 1, x->shape().end());
  std::erase(lengths, Dim(1));
  return lengths;
}

Ids Picked(const Ids& ids, IndexRange range) {
  Ids picked;
  for (int64_t i = 0; i < range.count; ++i)
    picked.push_back(ids[(range.first + i * range.step) % std::ssize(ids)]);
  return picked;
}

}  // namespace

std::optional<Ids> EqualColumns::Of(const Value* x) { return Along(x, x->rank() - 1, kMostNodes); }

std::optional<Ids> EqualColumns::Along(const Value* x, int64_t axis, int depth) {
  const Dim length = x->dim(axis);
  if (!length.is_number() || length == 0 || length.value() > kMostColumns) return std::nullopt;
  if (const auto found = known_.find({x, axis}); found != known_.end()) return found->second;
  std::optional<Ids> ids = depth > 0 ? Derive(x, axis, depth - 1) : std::nullopt;
  if (!ids || std::ssize(*ids) != length.value()) ids = Changed(Indices(-length.value(), 0), x, axis);
  return known_[{x, axis}] = *ids;
}

std::optional<Ids> EqualColumns::Derive(const Value* x, int64_t axis, int depth) {
  if (x->constant) return OfConstant(x, axis);
  const Node* node = x->producer();
  const auto has_shape = [](const Value* operand) { return !operand || operand->type.shape; };
  if (!node || !std::ranges::all_of(node->inputs(), has_shape)) return std::nullopt;
  if (Has(*node, Trait::kElementwise) || node->Is("Concat")) return OfAllOperands(x, axis, depth);
  if (Has(*node, Trait::kReshapes)) return OfReshape(x, axis, depth);
  if (node->Is("Split") || node->Is("Slice")) return OfPart(x, axis, depth);
  if (node->Is("Gather") || node->Is("GatherND")) return OfGather(x, axis, depth);
  const Value* from = node->input(0);
  if (const std::vector<int64_t> order = node->Ints("perm"); node->Is("Transpose") && !order.empty())
    return Changed(Along(from, order[axis], depth), x, axis);
  if (!node->Is("Expand") && !node->Is("Tile")) return std::nullopt;
  const int64_t own_axis = axis - x->rank() + from->rank();
  const std::optional<Ids> once = own_axis < 0 ? Ids{0} : Along(from, own_axis, depth);
  return once ? Changed(Picked(*once, {0, x->dim(axis).value(), 1}), x, axis) : std::nullopt;
}

// Rotary tables pair a column with its neighbour, or with the one half a row away. Only those are compared.
std::optional<Ids> EqualColumns::OfConstant(const Value* x, int64_t axis) {
  constexpr int64_t kRowsPerRead = 256;
  const int64_t count = x->dim(axis).value();
  if (count % 2 != 0 || !LengthsAfter(x, axis).empty()) return std::nullopt;
  const ByteSource& bytes = *x->constant->bytes();
  const int64_t width = ByteSize(x->dtype());
  const int64_t row_bytes = count * width;
  bool has_halves = true;
  bool has_pairs = true;
  for (int64_t offset = 0; offset < bytes.size() && (has_halves || has_pairs);
       offset += kRowsPerRead * row_bytes) {
    ThrowIfCancelled(stop_);
    const std::string rows = bytes.ReadString(offset, kRowsPerRead * row_bytes);
    const auto repeats_every = [&](int64_t run) {
      for (int64_t i = 0; i < std::ssize(rows); i += 2 * run) {
        if (std::memcmp(&rows[i], &rows[i + run], run) != 0) return false;
      }
      return true;
    };
    has_halves = has_halves && repeats_every(row_bytes / 2);
    has_pairs = has_pairs && repeats_every(width);
  }
  Ids ids = Indices(0, count);
  for (int64_t i = 0; i < count; ++i) {
    if (has_pairs && i % 2 == 1) ids[i] = ids[i - 1];
    if (has_halves && i >= count / 2) ids[i] = ids[i - count / 2];
  }
  return Changed(ids, x, axis);
}

std::optional<Ids> EqualColumns::OfAllOperands(const Value* x, int64_t axis, int depth) {
  const Node& node = *x->producer();
  const bool appends = node.Is("Concat") && x->Axis(node.Int("axis", 0)) == axis;
  Ids ids(appends ? 0 : x->dim(axis).value());
  for (const Value* operand : node.inputs()) {
    const int64_t own_axis = operand ? axis - x->rank() + operand->rank() : -1;
    if (own_axis < 0 || (!appends && operand->dim(own_axis) == 1)) continue;
    const std::optional<Ids> own = Along(operand, own_axis, depth);
    if (!own || (!appends && own->size() != ids.size())) return std::nullopt;
    if (appends) {
      ids.append_range(*own);
    } else {
      std::ranges::transform(ids, *own, ids.begin(), [&](int64_t a, int64_t b) { return IdOf(&node, a, b); });
    }
  }
  return appends ? ids : Changed(ids, x, axis);
}

std::optional<Ids> EqualColumns::OfReshape(const Value* x, int64_t axis, int depth) {
  const Value* from = x->producer()->input(0);
  const Shape after = LengthsAfter(x, axis);
  for (int64_t own_axis = from->rank() - 1; own_axis >= 0; --own_axis) {
    if (LengthsAfter(from, own_axis) != after) continue;
    if (from->dim(own_axis) == x->dim(axis)) return Changed(Along(from, own_axis, depth), x, axis);
    // Two axes may have been merged.
    const auto inner = own_axis > 0 && from->dim(own_axis) != 1 ? Along(from, own_axis, depth) : std::nullopt;
    const auto outer = inner ? Along(from, own_axis - 1, depth) : std::nullopt;
    if (!outer || std::ssize(*outer) * std::ssize(*inner) != x->dim(axis).value()) continue;
    Ids ids;
    for (const int64_t a : *outer) {
      for (const int64_t b : *inner) ids.push_back(IdOf(x->producer(), a, b));
    }
    return Changed(ids, x, axis);
  }
  return std::nullopt;
}

std::optional<Ids> EqualColumns::OfPart(const Value* x, int64_t axis, int depth) {
  const Node& node = *x->producer();
  std::optional<Ids> ids = Along(node.input(0), axis, depth);
  if (!ids) return std::nullopt;
  if (node.Is("Slice")) {
    const auto slices = SlicedAxes(node);
    if (!slices) return std::nullopt;
    const auto slice = std::ranges::find(*slices, axis, &AxisSlice::axis);
    if (slice == slices->end()) return Changed(ids, x, axis);
    const std::optional<IndexRange> range = Resolve(*slice, std::ssize(*ids));
    return range ? Changed(Picked(*ids, *range), x, axis) : std::nullopt;
  }
  if (x->Axis(node.Int("axis", 0)) != axis) return Changed(ids, x, axis);
  int64_t first = 0;
  for (size_t i = 0; node.output(i) != x; ++i) {
    if (!node.output(i)->dim(axis).is_number()) return std::nullopt;
    first += node.output(i)->dim(axis).value();
  }
  return Picked(*ids, {first, x->dim(axis).value(), 1});
}

// Only for an axis after those that are looked up.
std::optional<Ids> EqualColumns::OfGather(const Value* x, int64_t axis, int depth) {
  const Node& node = *x->producer();
  const Value* table = node.input(0);
  const Value* indices = node.input(1);
  const int64_t own_axis = axis - x->rank() + table->rank();
  if (node.Is("GatherND")) {
    const bool is_after =
        indices->dim(-1).is_number() && own_axis >= node.Int("batch_dims", 0) + indices->dim(-1).value();
    return is_after ? Changed(Along(table, own_axis, depth), x, axis) : std::nullopt;
  }
  // Two nodes that take the same rows keep equal columns equal, as where each part of a table has positions
  // of its own.
  const int64_t gathered = table->Axis(node.Int("axis", 0));
  if (own_axis <= gathered) return std::nullopt;
  return Changed(Along(table, own_axis, depth), indices, -1 - gathered);
}

std::optional<Ids> EqualColumns::Changed(std::optional<Ids> ids, const Value* how, int64_t axis) {
  if (ids) std::ranges::transform(*ids, ids->begin(), [&](int64_t id) { return IdOf(how, axis, id); });
  return ids;
}

int64_t EqualColumns::IdOf(const void* how, int64_t first, int64_t second) {
  return ids_.try_emplace({how, {first, second}}, std::ssize(ids_)).first->second;
}

}  // namespace p2o
