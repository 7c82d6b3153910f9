#include "engine/legalize/respell.h"

#include <algorithm>
#include <array>

#include "engine/graph/builder.h"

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

// ONNX Runtime fuses a Transpose into MatMul, and then has no float64 kernel for the pair. And it crashes if
// it starts to fuse one of the first axis across a Cast, as it puts around float16, and finds that the ranks
// differ.
bool FusesBadly(const Value* x, const Value* other) {
  const Node* source = x->producer();
  if (source && source->Is("Transpose") && x->dtype() == DType::kFloat64) return true;
  const bool is_cast = source && source->Is("Cast");
  if (is_cast) source = source->input(0)->producer();
  if (!source || !source->Is("Transpose") || (!is_cast && x->dtype() != DType::kFloat16)) return false;
  const std::vector<int64_t> order = source->Ints("perm");
  return order.size() > 2 && order.front() == 1 && (!other->type.shape || other->rank() != std::ssize(order));
}

// A sum of one term keeps such a pair apart.
void MatMul(Node& node, Model& model, int /*opset*/) {
  for (const size_t slot : {0, 1}) {
    Value* x = node.input(slot);
    if (!FusesBadly(x, node.input(1 - slot))) continue;
    Builder b(model, node);
    node.SetInput(slot, b.Emit("Sum", {x}));
  }
}

void NoBroadcast(Node& node, Model& /*model*/, int /*opset*/) {
  for (const Value* input : node.inputs()) {
    if (!input->type.shape || input->type != node.input(0)->type) throw Cannot(node, "does not broadcast");
  }
}

// ONNX Runtime merges padding with zeros into the pool that follows. A maximum then ignores those zeros, a
// mean miscounts them from opset 19, and a wide margin fails to load. It does not merge negative zeros,
// except where the value is an attribute: there a sum of one term stands between.
void KeepApartFromPool(Node& pad, Model& model, int opset) {
  Value* padded = pad.output();
  Node* pool = padded->uses().size() == 1 ? padded->uses().front().node : nullptr;
  if (!pool || !(pool->Is("MaxPool") || pool->Is("AveragePool")) || !IsFloat(padded->dtype())) return;
  if (pad.String("mode", "constant") != "constant" || (pad.input(2) && pad.input(2)->AsReal() != 0)) return;
  Builder b(model, *pool);
  if (opset < 11) {
    pool->SetInput(0, b.Emit("Sum", {padded}));
  } else {
    pad.SetInput(2, b.Scalar(-0.0, padded->dtype()));
  }
}

void Pad(Node& node, Model& model, int opset) {
  KeepApartFromPool(node, model, opset);
  if (opset >= 19) return;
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
    {"MatMul", INT32_MAX, MatMul},
    {"Max", 8, NoBroadcast},
    {"Min", 8, NoBroadcast},
    {"Pad", INT32_MAX, Pad},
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
}

}  // namespace p2o
