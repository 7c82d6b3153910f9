#include <array>

#include "engine/paddle/legacy/rows.h"

namespace p2o::paddle {
namespace {

// PIR says "all axes" with an empty list.
void Reduction(Operation& operation) {
  if (operation.Take("reduce_all") == AttributeValue(int64_t{1})) {
    std::erase_if(operation.inputs, [](const Port& port) { return port.name == "axis"; });
    operation.Set("axis", std::vector<int64_t>());
  }
  operation.Take("in_dtype");
}

// Until Paddle 3, floor division rounded towards zero.
void TruncatedDivision(Operation& operation) { operation.Set("truncates", int64_t{1}); }

constexpr std::string_view kReduction = "dim:axis keep_dim:keepdim out_dtype:dtype";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"abs"},
    {"arg_max", "argmax"},
    {"arg_min", "argmin"},
    {"cast", "", "out_dtype:dtype"},
    {"clip"},
    {"cos"},
    {"cumsum"},
    {"elementwise_add", "add"},
    {"elementwise_div", "divide"},
    {"elementwise_floordiv", "floor_divide", "", "", TruncatedDivision},
    {"elementwise_max", "maximum"},
    {"elementwise_min", "minimum"},
    {"elementwise_mul", "multiply"},
    {"elementwise_pow"},
    {"elementwise_sub", "subtract"},
    {"equal"},
    {"exp"},
    {"floor"},
    {"greater_equal"},
    {"greater_than"},
    {"less_equal"},
    {"less_than"},
    {"log"},
    {"logical_and"},
    {"logical_not"},
    {"logical_or"},
    {"matmul", "", "transpose_X:transpose_x transpose_Y:transpose_y"},
    {"matmul_v2", "matmul", "trans_x:transpose_x trans_y:transpose_y"},
    {"mul", "legacy.mul"},
    {"not_equal"},
    {"reciprocal"},
    {"reduce_max", "max", kReduction, "", Reduction},
    {"reduce_mean", "mean", kReduction, "", Reduction},
    {"reduce_min", "min", kReduction, "", Reduction},
    {"reduce_sum", "sum", kReduction, "", Reduction},
    {"scale", "", "ScaleTensor:scale"},
    {"sin"},
    {"sqrt"},
    {"where"},
});

}  // namespace

LegacyRows MathRows() { return kRows; }

}  // namespace p2o::paddle
