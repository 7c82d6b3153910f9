#include "engine/legalize/objections.h"

#include <algorithm>
#include <array>

#include "engine/base/quoting.h"

namespace p2o {
namespace {

// Lists of operators, each between spaces. The sources are the vendors' own tables of supported operators.
constexpr std::string_view kRknnLacks =
    " Acos Acosh Asin Asinh Atan Atanh Bernoulli BitShift Col2Im Compress Cosh DeformConv Det DFT GatherND "
    "GridSample Hardmax If IsInf IsNaN Loop LpPool Multinomial NonMaxSuppression NonZero OneHot RandomNormal "
    "RandomNormalLike RandomUniform RandomUniformLike Range ReduceLogSumExp ReduceProd RNN ScatterElements "
    "Shrink Sinh STFT Unique ";
constexpr std::string_view kTensorRtLacks =
    " Bernoulli BitShift Col2Im Compress Det DFT MaxRoiPool MaxUnpool Multinomial Unique ";
constexpr std::string_view kTensorRt84Lacks =
    " Hardmax IsInf Mod NonMaxSuppression NonZero OneHot RandomNormal RandomNormalLike Reciprocal RoiAlign "
    "Shrink ";

bool IsListed(const Node& node, std::string_view list) { return list.contains(" " + node.op + " "); }

bool HasSequence(const Node& node) {
  const auto is_sequence = [](const Value* value) { return value && value->type.is_sequence; };
  return std::ranges::any_of(node.inputs(), is_sequence) || std::ranges::any_of(node.outputs(), is_sequence);
}

bool IsDilated(const Node& node) {
  return std::ranges::any_of(node.Ints("dilations"), [](int64_t dilation) { return dilation != 1; });
}

// A carried value that starts with a fixed shape, and that the body was lowered with a looser one for.
bool ChangesCarriedShape(const Node& loop) {
  const Graph& body = *loop.bodies.front();
  for (size_t slot = 2; slot < body.inputs.size(); ++slot) {
    const std::optional<Shape>& first = loop.input(slot)->type.shape;
    const std::optional<Shape>& later = body.inputs[slot]->type.shape;
    if (!first || !later) return true;
    const auto is_loosened = [](Dim a, Dim b) { return a.is_number() && a != b; };
    for (size_t axis = 0; axis < std::min(first->size(), later->size()); ++axis) {
      if (is_loosened((*first)[axis], (*later)[axis])) return true;
    }
  }
  return false;
}

// Each of these completes "X rejects ...", or is empty.
std::string TensorRtObjection(const Node& node, TensorRtVersion version) {
  constexpr int kLargestK = 3840;
  if (IsListed(node, kTensorRtLacks) || (version < TensorRtVersion{8, 5} && IsListed(node, kTensorRt84Lacks)))
    return node.op;
  if (node.Is("TopK") && node.input(1) && node.input(1)->AsReal() > kLargestK)
    return Format("a TopK of more than {} elements", kLargestK);
  if (node.Is("Resize") && node.String("mode", "") == "cubic") return "cubic resizing";
  if (node.Is("MaxPool") && node.outputs().size() > 1) return "the indices of a MaxPool";
  if ((node.Is("MaxPool") || node.Is("AveragePool")) && IsDilated(node)) return "dilated pooling";
  if (node.Is("GridSample") && node.input(0)->rank() != 4) return "a GridSample of volumes";
  if (node.Is("ScatterElements") && version.major < 10 && node.String("reduction", "none") != "none")
    return "a ScatterElements with a reduction";
  if (node.Is("Loop") && ChangesCarriedShape(node)) return "a Loop whose values change their shape";
  const auto has_rank = [](const Value* value) { return value->type.shape.has_value(); };
  return node.Is("If") && !std::ranges::all_of(node.outputs(), has_rank)
             ? "an If whose branches differ in rank"
             : "";
}

std::string RknnObjection(const Node& node) {
  if (node.Is("Resize") && node.String("mode", "") == "cubic") return "cubic resizing";
  return IsListed(node, kRknnLacks) ? node.op : "";
}

std::string Objection(const Node& node, const Target& target) {
  if (!node.domain.empty()) return Format("the custom node {} unless it has a plugin for it", node.op);
  if (HasSequence(node)) return "sequences of tensors";
  return target.backend == Backend::kRknn ? RknnObjection(node) : TensorRtObjection(node, target.tensorrt);
}

bool IsQuantizedProduct(const Node& node) {
  const Node* producer = node.Is("MatMul") ? node.input(1)->producer() : nullptr;
  return producer && producer->Is("DequantizeLinear");
}

bool HasFixedInputs(Model& model) {
  return std::ranges::all_of(model.graph().inputs,
                             [](const Value* x) { return x->fixed_shape().has_value(); });
}

std::string Remedy(const Node& node, Model& model) {
  constexpr std::string_view kCut =
      "end the model before it with --outputs; p2o-client inspect --tensors lists the places.";
  if (!node.domain.empty()) return Format("Supply one, or {}", kCut);
  if (node.origin && node.origin->op.contains("_nms"))
    return "Pass --nms none, and suppress the boxes in your own code.";
  // What only works on shapes is computed by the converter once they are known.
  if (!HasFixedInputs(model))
    return Format("Fix the inputs' shapes with --input-shape. If it remains, {}", kCut);
  return Format("Compute that part in your own code, and {}", kCut);
}

void WarnOfFreeInputs(Model& model, const Target& target) {
  for (const Value* input : model.graph().inputs) {
    if (input->fixed_shape()) continue;
    std::string lengths;
    for (const Dim dim : input->shape())
      lengths += (lengths.empty() ? "" : ",") + (dim.is_number() ? std::to_string(dim.value()) : "N");
    model.Warn(nullptr, "BACKEND_UNSUPPORTED",
               Format("{} rejects the free lengths of the input {}", target.name(), Quoted(input->name)),
               Format("Pass {}, with a number for each N.",
                      ShellFlag("--input-shape", FlagItem(input->name) + "=" + lengths)));
  }
}

}  // namespace

void WarnOfObjections(Model& model, const Target& target) {
  if (target.backend != Backend::kRknn && target.backend != Backend::kTensorRt) return;
  if (target.backend == Backend::kRknn) WarnOfFreeInputs(model, target);
  ForEachNode(model.graph(), [&](const Node& node) {
    if (target.backend == Backend::kRknn && IsQuantizedProduct(node)) {
      model.Warn(
          node.origin, "BACKEND_UNSUPPORTED",
          Format("{} can stall or crash on a quantized MatMul, as it does in a Transformer", target.name()),
          "If its build fails, pass --backend others, and let the toolkit quantize the float graph.");
    }
    const std::string objection = Objection(node, target);
    if (objection.empty()) return;
    const std::string source =
        node.origin ? Format(", which operator {} needs", Printable(node.origin->op)) : "";
    model.Warn(node.origin, "BACKEND_UNSUPPORTED",
               Format("{} rejects {}{}", target.name(), objection, source), Remedy(node, model));
  });
}

}  // namespace p2o
