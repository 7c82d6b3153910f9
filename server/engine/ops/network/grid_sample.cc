#include "engine/ops/network/families.h"

namespace p2o {
namespace {

Values GridSample(const Op& op, Builder& b) {
  op.Choice("mode", {"bilinear"});
  return b.Emit("GridSample", {op.Input("x"), op.Input("grid")},
                {{"mode", "linear"},
                 {"padding_mode", std::string(op.Choice("padding_mode", {"zeros", "border", "reflection"}))},
                 {"align_corners", op.Bool("align_corners")}});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"grid_sample", GridSample},
});

}  // namespace

Lowerings GridSampleLowerings() { return kLowerings; }

}  // namespace p2o
