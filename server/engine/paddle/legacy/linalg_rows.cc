#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

constexpr auto kRows = std::to_array<LegacyRow>({
    {"matmul", "", "transpose_X:transpose_x transpose_Y:transpose_y"},
    {"matmul_v2", "matmul", "trans_x:transpose_x trans_y:transpose_y"},
    {"mul", "legacy.mul"},
});

}  // namespace

LegacyRows LinalgRows() { return kRows; }

}  // namespace p2o::paddle
