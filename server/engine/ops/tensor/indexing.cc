#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// The padding index gives zeros, whatever its row of the table holds.
Values Embedding(const Op& op, Builder& b) {
  op.Ignore({"sparse", "is_sparse", "remote_prefetch"});  // They concern gradients and parameter servers.
  Value* ids = op.Input("x");
  if (ids->dtype() != DType::kInt32) ids = b.Cast(ids, DType::kInt64);
  Value* rows = b.Gather(op.Input("weight"), ids);
  const int64_t padding = op.Int("padding_idx");
  return padding < 0 ? rows : b.Where(b.Unsqueeze(b.Equal(ids, padding), {-1}), 0, rows);
}

Values IndexSelect(const Op& op, Builder& b) {
  return b.Gather(op.Input("x"), b.AsVector(op.Input("index")), op.Int("axis"));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"embedding", Embedding},
    {"index_select", IndexSelect},
});

}  // namespace

Lowerings IndexingLowerings() { return kLowerings; }

}  // namespace p2o
