#include "engine/precision/quantization/quantization.h"

#include "engine/base/mention.h"
#include "engine/ops/quantization/composites.h"
#include "engine/precision/quantization/activations.h"
#include "engine/precision/quantization/int_weight.h"
#include "engine/precision/quantization/integer_layers.h"
#include "engine/precision/quantization/placement.h"
#include "engine/precision/quantization/ranges.h"
#include "engine/precision/quantization/rounding.h"
#include "engine/precision/quantization/weights.h"

namespace p2o {
namespace {

bool HasComposites(Model& model) {
  bool has_any = false;
  ForEachNode(model.graph(), [&](const Node& node) { has_any = has_any || CompositeOf(&node); });
  return has_any;
}

void WarnOfForm(Model& model, std::string_view difference) {
  model.Warn(nullptr, Reason::kQuantizationChanged,
             Format("the results will differ from Paddle's: {}", difference),
             "Check the accuracy on your own data. The default backend computes what Paddle does.");
}

void WarnOfForm(Model& model, QuantizationForm form) {
  if (form == QuantizationForm::kLayerInputs) {
    WarnOfForm(model, "this form clamps at -128 and sends ties to even, whatever Paddle does");
  } else if (form != QuantizationForm::kExact) {
    WarnOfForm(model, "batch norms are folded, and the results of layers are quantized too");
  }
}

}  // namespace

void StripQuantization(Model& model, const Quantization& quantization) {
  if (quantization.form != QuantizationForm::kRangesOnly || !HasComposites(model)) return;
  WarnOfForm(model, "the graph no longer rounds or clamps its activations");
  PackWeights(model);
  ExpandWeights(model, quantization);
  AdoptQuantizerRanges(model.graph());
  ForEachNode(model.graph(), [&](Node& node) {
    if (CompositeOf(&node) != Composite::kFakeQuantize) return;
    ReplaceNode(node, Builder(model, node).Cast(node.input(0), DType::kFloat32));
  });
}

void ExpandQuantization(Model& model, const Quantization& quantization) {
  const QuantizationForm form = quantization.form;
  if (!HasComposites(model)) {
    const bool wants_pairs = form != QuantizationForm::kExact && form != QuantizationForm::kRangesOnly;
    if (wants_pairs && !RangedValues(model.graph()).empty()) {
      model.Warn(
          nullptr, Reason::kOptionUnused, "the model records ranges but has no quantizers, so it stays float",
          Format("To get the ranges in a file of their own, pass {}.", Mention(Option::kBackend, "others")));
    } else if (form == QuantizationForm::kFused) {
      model.Warn(nullptr, Reason::kOptionUnused, "the model is not quantized",
                 Format("Leave out {}.", Mention(Option::kFuseQuantization)));
    }
    return;
  }
  if (form != QuantizationForm::kRangesOnly) WarnOfForm(model, form);
  PackWeights(model);
  if (form == QuantizationForm::kFused || form == QuantizationForm::kEverywhere) {
    FoldIntoIntWeights(model);
    PlacePairs(model, quantization);
  }
  if (quantization.has_pairs) ExpandActivations(model, form);
  if (form == QuantizationForm::kFused) QuantizeBiases(model);
  ExpandWeights(model, quantization);
  ForEachNode(model.graph(), [&](Node& node) {
    if (!CompositeOf(&node)) return;
    Builder b(model, node);
    ReplaceNode(node, ByArithmetic(node, b));
  });
}

std::vector<const Value*> RangesToList(Model& model, const Quantization& quantization) {
  if (quantization.form != QuantizationForm::kRangesOnly) return {};
  SpreadRanges(model.graph());
  std::vector<const Value*> values = RangedValues(model.graph());
  if (!values.empty() && !quantization.without_range.empty())
    WarnOfMissingRanges(model, quantization.without_range);
  return values;
}

}  // namespace p2o
