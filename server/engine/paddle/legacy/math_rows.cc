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

constexpr std::string_view kReduction = "dim:axis keep_dim:keepdim out_dtype:dtype";

constexpr auto kRows = std::to_array<LegacyRow>({
    {"abs"},
    {"arg_max", "argmax"},
    {"arg_min", "argmin"},
    {"cast", "", "out_dtype:dtype"},
    {"clip"},
    {"cos"},
    {"cumsum"},
    {"dropout", "", "dropout_prob:p dropout_implementation:mode Seed:seed_tensor"},
    {"elementwise_add", "add"},
    {"elementwise_div", "divide"},
    {"elementwise_floordiv", "floor_divide"},
    {"elementwise_max", "maximum"},
    {"elementwise_min", "minimum"},
    {"elementwise_mul", "multiply"},
    {"elementwise_pow"},
    {"elementwise_sub", "subtract"},
    {"equal"},
    {"exp"},
    {"floor"},
    {"gelu"},
    {"greater_equal"},
    {"greater_than"},
    {"hard_sigmoid", "hardsigmoid"},
    {"hard_swish", "hardswish"},
    {"leaky_relu", "", "alpha:negative_slope"},
    {"less_equal"},
    {"less_than"},
    {"log"},
    {"logical_and"},
    {"logical_not"},
    {"logical_or"},
    {"not_equal"},
    {"prelu"},
    {"reciprocal"},
    {"reduce_max", "max", kReduction, "", Reduction},
    {"reduce_mean", "mean", kReduction, "", Reduction},
    {"reduce_min", "min", kReduction, "", Reduction},
    {"reduce_sum", "sum", kReduction, "", Reduction},
    {"relu"},
    {"relu6"},
    {"scale", "", "ScaleTensor:scale"},
    {"sigmoid"},
    {"silu"},
    {"sin"},
    {"softmax"},
    {"sqrt"},
    {"swish"},
    {"tanh"},
    {"where"},
});

}  // namespace

LegacyRows MathRows() { return kRows; }

}  // namespace p2o::paddle
