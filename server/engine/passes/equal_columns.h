#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <utility>
#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// Proves that some of a tensor's slices along an axis, its columns, are equal in every run. It follows them
// back through the nodes that move or map them, and reads the constants that they come from.
class EqualColumns {
 public:
  // A number for each column. Those with one number are equal.
  using Ids = std::vector<int64_t>;

  explicit EqualColumns(std::stop_token stop) : stop_(std::move(stop)) {}

  // Along the last axis. Unset unless that has a fixed and modest length.
  std::optional<Ids> Of(const Value* x);

 private:
  // `depth` is how many more nodes may be followed.
  std::optional<Ids> Along(const Value* x, int64_t axis, int depth);
  std::optional<Ids> Derive(const Value* x, int64_t axis, int depth);
  std::optional<Ids> OfConstant(const Value* x, int64_t axis);
  std::optional<Ids> OfAllOperands(const Value* x, int64_t axis, int depth);
  std::optional<Ids> OfReshape(const Value* x, int64_t axis, int depth);
  std::optional<Ids> OfPart(const Value* x, int64_t axis, int depth);
  std::optional<Ids> OfGather(const Value* x, int64_t axis, int depth);

  // The columns once something has been done to each. `how` and `axis` say what.
  std::optional<Ids> Changed(std::optional<Ids> ids, const Value* how, int64_t axis);
  int64_t IdOf(const void* how, int64_t first, int64_t second);

  std::stop_token stop_;
  std::map<std::pair<const Value*, int64_t>, Ids> known_;
  std::map<std::pair<const void*, std::pair<int64_t, int64_t>>, int64_t> ids_;
};

}  // namespace p2o
