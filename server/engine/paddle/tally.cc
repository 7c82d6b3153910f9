#include "engine/paddle/tally.h"

#include <string_view>

namespace p2o::paddle {
namespace {

constexpr int64_t kMostAttributes = 1 << 23;
constexpr int64_t kMostListItems = 1 << 24;
constexpr int64_t kMostJsonValues = 1 << 25;

constexpr auto kTotalNames = std::to_array<std::string_view>(
    {"operators", "operands", "variables", "blocks", "attributes and ports", "list items", "JSON values"});

struct ExtentLimit {
  int64_t most;
  std::string_view holder;
  std::string_view unit;
};

constexpr auto kExtents = std::to_array<ExtentLimit>({
    {kMaxRank, "a tensor", "axes"},
    {1024, "a variable's name", "bytes"},
    {256, "an operator's, port's or attribute's name", "bytes"},
    {1 << 20, "a text", "bytes"},
    {256, "an operator", "attributes and ports"},
    {256, "JSON", "levels"},  // A branch or a loop takes six.
});

}  // namespace

Tally::Tally(const Limits& limits)
    : most_{limits.operators, limits.operators, limits.operators, limits.operators,
            kMostAttributes,  kMostListItems,   kMostJsonValues},
      left_(most_) {}

void Tally::Refuse(Total total) const {
  const size_t index = std::to_underlying(total);
  const std::string message = Format("the graph has more than {} {}", most_[index], kTotalNames[index]);
  if (total > Total::kBlocks) throw LimitExceeded(message);
  throw Error(Reason::kLimitExceeded, message,
              "Export the model in smaller parts, or use a server with a higher --max-operators.");
}

int64_t Most(Extent extent) { return kExtents[std::to_underlying(extent)].most; }

Error Exceeded(Extent extent) {
  const ExtentLimit& limit = kExtents[std::to_underlying(extent)];
  return {Reason::kLimitExceeded,
          Format("the graph has {} of more than {} {}", limit.holder, limit.most, limit.unit),
          extent == Extent::kVariableName
              ? "Check that the file is intact. If it is, export the model with shorter names."
              : "If Paddle runs the model, report it to p2o with the graph file."};
}

void RequireWithin(Extent extent, size_t size) {
  if (std::cmp_greater(size, Most(extent))) throw Exceeded(extent);
}

}  // namespace p2o::paddle
