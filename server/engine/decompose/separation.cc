#include "engine/decompose/separation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace p2o {
namespace {

bool ScalesWithoutBound(const Node& node) {
  if (node.Is("Div")) return node.input(1)->AsReal() == 0;
  return node.Is("Mul") && std::ranges::any_of(node.inputs(), [](const Value* factor) {
           return !std::isfinite(factor->AsReal().value_or(1));
         });
}

// A runtime puts Casts around float16 by itself.
bool FusesBadly(const Value* x, const Value* other) {
  const Node* source = x->producer();
  if (source && x->dtype() == DType::kFloat64)
    return source->Is("Transpose") || source->Is("Mul") || source->Is("Div");
  if (source && ScalesWithoutBound(*source)) return true;
  const bool is_cast = source && source->Is("Cast");
  if (is_cast) source = source->input(0)->producer();
  if (!source || !source->Is("Transpose")) return false;
  if (other->type.shape && other->rank() == 1) return true;
  if (!is_cast && x->dtype() != DType::kFloat16) return false;
  const std::vector<int64_t> order = source->Ints("perm");
  return order.size() > 2 && order.front() == 1 && (!other->type.shape || other->rank() != std::ssize(order));
}

}  // namespace

// Sum takes only floats.
void Separate(Node& node, size_t slot, Model& model) {
  Builder b(model, node);
  Value* x = node.input(slot);
  node.SetInput(slot, IsFloat(x->dtype()) ? b.Emit("Sum", {x}) : b.Emit("Reshape", {x, b.ShapeOf(x)}));
}

void KeepProductApart(Node& product, Builder& b) {
  for (const size_t slot : {0, 1}) {
    if (FusesBadly(product.input(slot), product.input(1 - slot))) Separate(product, slot, b.model());
  }
  const Value* result = product.output();
  if (result->uses().size() != 1) return;
  const auto use = result->uses().front();
  if (use.node == &use.node->graph().end()) return;
  if (result->dtype() == DType::kFloat64 || ScalesWithoutBound(*use.node))
    Separate(*use.node, use.slot, b.model());
}

bool PadsZerosForPool(const Node& pad) {
  const Value* padded = pad.output();
  const Node* pool = padded->uses().size() == 1 ? padded->uses().front().node : nullptr;
  if (!pool || !(pool->Is("MaxPool") || pool->Is("AveragePool")) || !IsFloat(padded->dtype())) return false;
  return pad.String("mode", "constant") == "constant" && (!pad.input(2) || pad.input(2)->AsReal() == 0);
}

void PadWithNegativeZeros(Node& pad, Builder& b) { pad.SetInput(2, b.Scalar(-0.0, pad.output()->dtype())); }

void KeepPadFromPool(Node& pad, Builder& b) { Separate(*pad.output()->uses().front().node, 0, b.model()); }

bool DequantizesInt8Activation(const Node& node) {
  return node.input(0)->dtype() == DType::kInt8 && !node.input(0)->constant;
}

void KeepPairFromRearranging(Node& dequantize, Builder& b) {
  constexpr auto kPassed =
      std::to_array<std::string_view>({"MaxPool", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze"});
  const Value* reals = dequantize.output();
  for (const Use use : std::vector(reals->uses().begin(), reals->uses().end())) {
    if (std::ranges::contains(kPassed, use.node->op)) Separate(*use.node, use.slot, b.model());
  }
}

}  // namespace p2o
