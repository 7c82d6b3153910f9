#include "engine/ops/layout.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// Paddle lists left, right, top, bottom, front and back.
Values Pad3d(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const std::string_view mode = op.Choice("mode", {"constant", "reflect", "replicate", "circular"});
  Value* fill = op.Scalar("pad_value", x->dtype());
  constexpr int64_t kZero = 6;
  Value* order = IsChannelsLast(op) ? b.Ints({kZero, 4, 2, 0, kZero, kZero, 5, 3, 1, kZero})
                                    : b.Ints({kZero, kZero, 4, 2, 0, kZero, kZero, 5, 3, 1});
  Value* pads = b.Gather(b.Concat({op.Vector("paddings"), b.Ints({0})}), order);
  if (mode == "constant") return b.Emit("Pad", {x, pads, fill});
  return b.Emit("Pad", {x, pads},
                {{"mode", mode == "reflect"     ? "reflect"
                          : mode == "replicate" ? "edge"
                                                : "wrap"}});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"pad3d", Pad3d},
});

}  // namespace

Lowerings PaddingLowerings() { return kLowerings; }

}  // namespace p2o
