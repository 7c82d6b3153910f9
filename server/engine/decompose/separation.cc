#include "engine/decompose/separation.h"

#include <algorithm>
#include <array>

namespace p2o {
namespace {

// A runtime puts Casts around float16 by itself.
bool FusesBadly(const Value* x, const Value* other) {
  const Node* source = x->producer();
  if (source && source->Is("Transpose") && x->dtype() == DType::kFloat64) return true;
  const bool is_cast = source && source->Is("Cast");
  if (is_cast) source = source->input(0)->producer();
  if (!source || !source->Is("Transpose") || (!is_cast && x->dtype() != DType::kFloat16)) return false;
  const std::vector<int64_t> order = source->Ints("perm");
  return order.size() > 2 && order.front() == 1 && (!other->type.shape || other->rank() != std::ssize(order));
}

// A sum of one term changes nothing, and no fusion looks through it.
void Separate(Node& node, size_t slot, Model& model) {
  node.SetInput(slot, Builder(model, node).Emit("Sum", {node.input(slot)}));
}

}  // namespace

void KeepProductFromTranspose(Node& product, Builder& b) {
  for (const size_t slot : {0, 1}) {
    if (FusesBadly(product.input(slot), product.input(1 - slot))) Separate(product, slot, b.model());
  }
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
