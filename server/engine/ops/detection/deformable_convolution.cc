#include "engine/base/checked_math.h"
#include "engine/ops/detection/families.h"

namespace p2o {
namespace {

// An offset, or a mask, has `per_tap` channels for each tap of each group.
void RequireChannels(const Value* x, const Value* filter, int64_t per_tap) {
  const auto kernel = AsNumbers(std::span(filter->shape()).subspan(2));
  if (!x || !kernel || !x->dim(1).is_number()) return;
  const int64_t channels = CheckedMul(CheckedProduct(*kernel), per_tap);
  if (x->dim(1) != channels)
    throw MalformedGraph(Format("{} must have {} channels to fit the weights", ToString(x->type), channels));
}

Values DeformableConv(const Op& op, Builder& b) {
  op.Ignore({"im2col_step"});  // How many images Paddle works on at once.
  const int64_t offset_groups = op.Int("deformable_groups");
  const int64_t groups = op.Int("groups");
  if (offset_groups < 1 || groups < 1) throw MalformedGraph("a number of groups is not positive");
  Value* x = op.Input("x");
  Value* filter = op.Input("filter");
  Value* offset = op.Input("offset");
  Value* mask = op.OptionalInput("mask");
  for (const Value* operand : {x, filter, offset, mask}) {
    if (operand && operand->rank() != 4)
      throw MalformedGraph(Format("{} does not have four axes", ToString(operand->type)));
  }
  RequireChannels(offset, filter, CheckedMul(offset_groups, 2));
  RequireChannels(mask, filter, offset_groups);
  for (const std::string_view name : {"strides", "paddings", "dilations"}) {
    if (op.Ints(name).size() != 2) throw MalformedGraph(Format("its {} are not two numbers", name));
  }
  const std::vector<int64_t> paddings = op.Ints("paddings");
  std::vector<int64_t> pads = paddings;
  pads.append_range(paddings);
  Attributes attributes = {{"strides", op.Ints("strides")},
                           {"pads", pads},
                           {"dilations", op.Ints("dilations")},
                           {"group", groups},
                           {"offset_group", offset_groups}};
  if (const auto kernel = AsNumbers(std::span(filter->shape()).subspan(2)))
    attributes.emplace_back("kernel_shape", *kernel);
  Value* y = b.Emit("DeformConv", {x, filter, offset, nullptr, mask}, attributes);
  if (!y->type.shape) y->type.shape = {x->dim(0), filter->dim(0), offset->dim(2), offset->dim(3)};
  // There is an offset for each place of the result.
  for (const int64_t axis : {2, 3}) {
    if (!y->dim(axis).is_number()) (*y->type.shape)[axis] = offset->dim(axis);
  }
  return y;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"deformable_conv", DeformableConv},
});

}  // namespace

Lowerings DeformableConvolutionLowerings() { return kLowerings; }

}  // namespace p2o
