#include "engine/legalize/respell.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/graph/schema.h"

namespace p2o {
namespace {

Error Cannot(const Node& node, std::string_view what) {
  return Unsupported(Format("ONNX's {} {} there", node.op, what));
}

// Removes a constant operand and returns it. Unset if it was absent.
std::optional<Tensor> TakeConstant(Node& node, size_t slot, std::string_view name) {
  const Value* operand = node.input(slot);
  if (!operand) return std::nullopt;
  if (!operand->constant) throw Cannot(node, Format("needs constant {}", name));
  Values inputs = node.inputs();
  inputs[slot] = nullptr;
  node.SetInputs(std::move(inputs));
  return operand->constant;
}

void IntsToAttribute(Node& node, size_t slot, std::string_view name) {
  if (const auto tensor = TakeConstant(node, slot, name)) node.Set({name, tensor->Ints()});
}

void IntToAttribute(Node& node, size_t slot, std::string_view name) {
  if (const auto tensor = TakeConstant(node, slot, name)) node.Set({name, tensor->Ints().at(0)});
}

void RealToAttribute(Node& node, size_t slot, std::string_view name) {
  if (const auto tensor = TakeConstant(node, slot, name)) node.Set({name, tensor->Reals().at(0)});
}

void Axes(Node& node, Model& /*model*/, int /*opset*/) { IntsToAttribute(node, 1, "axes"); }

void Clip(Node& node, Model& /*model*/, int /*opset*/) {
  RealToAttribute(node, 1, "min");
  RealToAttribute(node, 2, "max");
}

void Dft(Node& node, Model& /*model*/, int /*opset*/) {
  node.Set({"axis", node.input(0)->rank() - 2});
  IntToAttribute(node, 2, "axis");
}

void Gather(Node& node, Model& model, int /*opset*/) {
  std::optional<std::vector<int64_t>> indices = node.input(1)->AsInts();
  if (!indices || std::ranges::none_of(*indices, [](int64_t index) { return index < 0; })) return;
  const Dim length = node.input(0)->dim(node.Int("axis", 0));
  if (!length.is_number()) throw Cannot(node, "has no negative indices");
  for (int64_t& index : *indices) index += index < 0 ? length.value() : 0;
  node.SetInput(1,
                model.Constant(Tensor::FromInts(DType::kInt64, node.input(1)->constant->shape(), *indices)));
}

void GridSample(Node& node, Model& /*model*/, int /*opset*/) {
  if (node.input(0)->rank() != 4) throw Cannot(node, "takes only images");
  if (const std::string mode = node.String("mode", "linear"); mode != "nearest")
    node.Set({"mode", "bi" + mode});
}

void If(Node& node, Model& /*model*/, int /*opset*/) {
  if (!std::ranges::equal(node.bodies[0]->outputs(), node.bodies[1]->outputs(), {}, &Value::type,
                          &Value::type)) {
    throw Cannot(node, "needs one shape from both branches");
  }
}

void NoBroadcast(Node& node, Model& /*model*/, int /*opset*/) {
  for (const Value* input : node.inputs()) {
    if (!input->type.shape || input->type != node.input(0)->type) throw Cannot(node, "does not broadcast");
  }
}

void Pad(Node& node, Model& /*model*/, int opset) {
  if (node.String("mode", "") == "wrap") throw Cannot(node, "does not wrap");
  if (opset >= 11) return;
  IntsToAttribute(node, 1, "pads");
  RealToAttribute(node, 2, "value");
}

// Before opset 11 there is one way to map coordinates, and it is specified only for enlarging.
void EarlyResize(Node& node, Model& model, int opset) {
  const std::string mode = node.String("mode", "nearest");
  const std::optional<std::vector<double>> scales = node.input(2) ? node.input(2)->AsReals() : std::nullopt;
  const bool samples_alike =
      node.String("coordinate_transformation_mode", "") == "asymmetric" &&
      (mode == "linear" || (mode == "nearest" && node.String("nearest_mode", "") == "floor"));
  if (!samples_alike || !scales || std::ranges::any_of(*scales, [](double scale) { return scale < 1; })) {
    throw Cannot(node, "cannot sample in this way");
  }
  node.attributes = {{"mode", mode}};
  if (opset < 10) node.op = "Upsample";
  if (opset < 9) node.Set({"scales", std::vector<float>(scales->begin(), scales->end())});
  node.SetInputs({node.input(0), opset < 9 ? nullptr : model.Constant(*node.input(2)->constant)});
}

void Resize(Node& node, Model& model, int opset) {
  if (opset < 11) {
    EarlyResize(node, model, opset);
    return;
  }
  // An absent operand is spelled as an empty one.
  for (const size_t slot : {1, 2}) {
    if (!node.input(slot)) node.SetInput(slot, model.Constant(Tensor::FromReals(DType::kFloat32, {0}, {})));
  }
}

void RoiAlign(Node& node, Model& /*model*/, int /*opset*/) {
  if (node.String("coordinate_transformation_mode", "") != "output_half_pixel")
    throw Cannot(node, "is not aligned");
  node.Unset("coordinate_transformation_mode");
}

void Slice(Node& node, Model& /*model*/, int /*opset*/) {
  if (node.input(4)) throw Cannot(node, "has no steps");
  IntsToAttribute(node, 1, "starts");
  IntsToAttribute(node, 2, "ends");
  IntsToAttribute(node, 3, "axes");
}

void Split(Node& node, Model& /*model*/, int opset) {
  node.Unset("num_outputs");
  if (opset < 13) IntsToAttribute(node, 1, "split");
}

void TopK(Node& node, Model& /*model*/, int /*opset*/) { IntToAttribute(node, 1, "k"); }

struct Change {
  std::string_view op;
  int dialect_since;  // The first opset that spells it as the dialect does.
  void (*respell)(Node&, Model&, int opset);
};

constexpr auto kChanges = std::to_array<Change>({
    {"Clip", 11, Clip},
    {"DFT", 20, Dft},
    {"Gather", 11, Gather},
    {"GridSample", 20, GridSample},
    {"If", 11, If},
    {"Max", 8, NoBroadcast},
    {"Min", 8, NoBroadcast},
    {"Pad", 19, Pad},
    {"ReduceL1", 18, Axes},
    {"ReduceL2", 18, Axes},
    {"ReduceLogSum", 18, Axes},
    {"ReduceLogSumExp", 18, Axes},
    {"ReduceMax", 18, Axes},
    {"ReduceMean", 18, Axes},
    {"ReduceMin", 18, Axes},
    {"ReduceProd", 18, Axes},
    {"ReduceSum", 13, Axes},
    {"ReduceSumSquare", 18, Axes},
    {"Resize", 13, Resize},
    {"RoiAlign", 16, RoiAlign},
    {"Slice", 10, Slice},
    {"Split", 18, Split},
    {"Squeeze", 13, Axes},
    {"Sum", 8, NoBroadcast},
    {"TopK", 10, TopK},
    {"Unsqueeze", 13, Axes},
});

}  // namespace

void Respell(Node& node, Model& model, int opset) {
  // Negative axes came with opset 11. OneHot's counts in its result, and always could be -1.
  if (const int64_t axis = node.Int("axis", 0); opset < 11 && axis < 0 && node.op != "OneHot") {
    node.Set({"axis", node.input(0)->Axis(axis)});
  }
  const auto* change = std::ranges::find(kChanges, node.op, &Change::op);
  if (change != kChanges.end() && opset < change->dialect_since) change->respell(node, model, opset);
  DropDefaultAttributes(node, opset);
}

void RequireSpelling(Node& node, Model& model, int opset) {
  std::string op = node.op;
  Attributes attributes = node.attributes;
  Values inputs = node.inputs();
  Respell(node, model, opset);
  if (const auto violation = SchemaViolation(node, opset)) throw Cannot(node, *violation);
  node.op = std::move(op);
  node.attributes = std::move(attributes);
  if (node.inputs() != inputs) node.SetInputs(std::move(inputs));
}

}  // namespace p2o
