#include "engine/ops/quantization/composites.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/graph/composite.h"

namespace p2o {
namespace {

constexpr auto kNames = std::to_array<std::string_view>({"Quantize", "Dequantize", "FakeQuantize"});

}  // namespace

Value* EmitComposite(Builder& b, Composite kind, Value* x, Grid grid) {
  Value* range = b.Cast(grid.range, DType::kFloat32);
  Attributes attributes = {{"levels", grid.levels}, {"is_symmetric", grid.is_symmetric}};
  if (!grid.axis || range->fixed_size() == 1) {
    if (range->fixed_size().value_or(1) != 1)
      throw Unsupported(Format("it has {} scales, but no axis for them", *range->fixed_size()));
    range = b.AsScalar(range);
  } else {
    const Dim channels = x->dim(*grid.axis);
    if (channels.is_number() && range->fixed_size().value_or(channels.value()) != channels.value()) {
      throw Unsupported(Format("it has {} scales for the {} channels on axis {}", *range->fixed_size(),
                               channels.value(), *grid.axis));
    }
    range = b.AsVector(range);
    attributes.emplace_back("axis", x->Axis(*grid.axis));
  }
  return b.EmitForeign(kCompositeDomain, kNames.at(std::to_underlying(kind)), {x, range},
                       std::move(attributes), {{DType::kFloat32, x->type.shape}})[0];
}

std::optional<Composite> CompositeOf(const Node* node) {
  if (!node || node->domain != kCompositeDomain) return std::nullopt;
  const auto* name = std::ranges::find(kNames, node->op);
  if (name == kNames.end()) return std::nullopt;
  return static_cast<Composite>(name - kNames.begin());
}

Grid GridOf(const Node& composite) {
  Grid grid{.range = composite.input(1),
            .levels = composite.Float("levels", 0),
            .is_symmetric = composite.Int("is_symmetric", 0) != 0};
  if (const auto* axis = composite.Find<int64_t>("axis")) grid.axis = *axis;
  return grid;
}

Value* AlongAxis(Builder& b, Value* vector, const Value* x, std::optional<int64_t> axis) {
  return axis ? b.Unsqueeze(vector, Indices(1, x->rank() - *axis)) : vector;
}

void NoteRange(Value* x, double range) {
  if (x->range || x->constant || !IsFloat(x->dtype())) return;
  if (const auto narrow = static_cast<float>(range); std::isnormal(narrow) && narrow > 0) x->range = narrow;
}

}  // namespace p2o
