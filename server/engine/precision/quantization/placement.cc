#include "engine/precision/quantization/placement.h"

#include <algorithm>

#include "engine/graph/traits.h"
#include "engine/ops/quantization/channels.h"
#include "engine/ops/quantization/composites.h"
#include "engine/precision/quantization/int_weight.h"
#include "engine/precision/quantization/integer_layers.h"
#include "engine/precision/quantization/pairs.h"
#include "engine/precision/quantization/ranges.h"

namespace p2o {
namespace {

// A pair of fewer bits says more than a range does, so it stays as it is.
bool IsFullPair(const Node* node) { return PairRange(node) && GridOf(*node).levels == INT8_MAX; }

bool IsQuantized(const Value* value) { return IsFullPair(value->producer()) || IntWeightOf(value); }

bool HasIntegerKernel(const Node& node) { return OnlySelects(node) || Has(node, Trait::kWorksOnIntegers); }

// The values that a quantizer reads, at once or after nodes that could all work on integers.
ValueSet WantedAsIntegers(Graph& graph) {
  ValueSet wanted;
  for (const Node* node : NodesBackwards(graph)) {
    const bool passes_on =
        (HasIntegerKernel(*node) || RectifierBound(node)) && wanted.contains(node->output());
    if (passes_on || IsFullPair(node)) wanted.insert(node->inputs().begin(), node->inputs().end());
  }
  return wanted;
}

// A pair between a layer and its rectifier would part the two, and the one after the rectifier serves both.
void RemovePairsBeforeRectifiers(Graph& graph) {
  ForEachNode(graph, [](Node& node) {
    if (IsFullPair(&node) && node.input(0)->dtype() == DType::kFloat32 && SoleUser(node.input(0)) &&
        RectifierBound(SoleUser(node.output()))) {
      ReplaceNode(node, node.input(0));
    }
  });
}

// The toolkit aborts on a layer that has a quantized input and a float weight.
void QuantizeRemainingWeights(Model& model) {
  ForEachNode(model.graph(), [&](Node& node) {
    const std::optional<int64_t> axis = WeightChannelAxis(node);
    if (!axis || !IsQuantized(node.input(0))) return;
    Value* weight = node.input(1);
    if (!weight->constant || weight->dtype() != DType::kFloat32) return;
    Builder b(model, node);
    Value* ranges = b.Reals(ChannelRanges(*weight->constant, axis, model.stop()), DType::kFloat32);
    node.SetInput(1, EmitComposite(b, Composite::kFakeQuantize, weight, {ranges, INT8_MAX, axis, true}));
  });
  PackWeights(model);
}

class Placer {
 public:
  Placer(Model& model, bool everywhere)
      : model_(model), everywhere_(everywhere), wanted_(WantedAsIntegers(model.graph())) {}

  void Place(Graph& graph) {
    for (Value* input : everywhere_ ? graph.inputs : Values())
      Quantize(input, After(graph, graph.nodes().begin()));
    for (auto place = graph.nodes().begin(); place != graph.nodes().end(); ++place) {
      for (const auto& body : place->bodies) Place(*body);
      if (CompositeOf(&*place) || !(everywhere_ || RunsOnIntegers(*place))) continue;
      for (Value* result : place->outputs()) {
        // With one range on both sides, such a node moves the integers as they are.
        const std::optional<float> before =
            OnlySelects(*place) ? PairRange(place->input(0)->producer()) : std::nullopt;
        if (before) result->range = std::min(*before, result->range.value_or(*before));
        if (RectifierBound(SoleUser(result))) {
          rectified_.insert(result);
        } else {
          Quantize(result, After(graph, std::next(place)));
        }
      }
    }
  }

 private:
  static Node& After(Graph& graph, std::list<Node>::iterator next) {
    return next == graph.nodes().end() ? graph.end() : *next;
  }

  bool RunsOnIntegers(const Node& node) const {
    if (RectifierBound(&node)) return rectified_.contains(node.input(0));
    if (node.Is("Conv")) return IsQuantized(node.input(0)) && IsQuantized(node.input(1));
    if (!HasIntegerKernel(node) || !wanted_.contains(node.output())) return false;
    const size_t operands = OnlySelects(node) ? 1 : node.Is("Gemm") ? 2 : node.inputs().size();
    return std::ranges::all_of(std::span(node.inputs()).first(operands), IsQuantized);
  }

  void Quantize(Value* value, Node& next) {
    if (!value->range || value->dtype() != DType::kFloat32) return;
    const std::vector<Use> uses(value->uses().begin(), value->uses().end());
    Builder b(model_, next);
    if (value->producer()) b.set_origin(value->producer()->origin);
    Value* quantized =
        EmitComposite(b, Composite::kFakeQuantize, value, {b.Scalar(*value->range, DType::kFloat32)});
    quantized->range = value->range;
    for (const Use& use : uses) {
      use.node->SetInput(use.slot, quantized);
      if (IsFullPair(use.node)) ReplaceUses(use.node->output(), quantized);
    }
  }

  Model& model_;
  bool everywhere_;
  ValueSet wanted_;
  ValueSet rectified_;  // Results that are quantized after the rectifier that reads them.
};

}  // namespace

void PlacePairs(Model& model, const Quantization& quantization) {
  const bool everywhere = quantization.form == QuantizationForm::kEverywhere;
  AdoptQuantizerRanges(model.graph());
  RemovePairsBeforeRectifiers(model.graph());
  SpreadRanges(model.graph());
  WarnOfMissingRanges(model, quantization.without_range);
  Placer(model, everywhere).Place(model.graph());
  if (everywhere) QuantizeRemainingWeights(model);
}

}  // namespace p2o
