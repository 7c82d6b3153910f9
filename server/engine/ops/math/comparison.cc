#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

template <OnnxOp Onnx>
Values Compare(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Binary(Onnx.name(), x, y);
}

Values NotEqual(const Op& op, Builder& b) { return b.Not(Compare<"Equal">(op, b).front()); }

template <OnnxOp Onnx>
Values Logical(const Op& op, Builder& b) {
  return b.Emit(Onnx.name(), {b.Cast(op.Input("x"), DType::kBool), b.Cast(op.Input("y"), DType::kBool)});
}

Values LogicalNot(const Op& op, Builder& b) { return b.Not(b.Cast(op.Input("x"), DType::kBool)); }

Values Where(const Op& op, Builder& b) {
  return b.Where(op.Input("condition"), op.Input("x"), op.Input("y"));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"equal", Compare<"Equal">},
    {"greater_equal", Compare<"GreaterOrEqual">},
    {"greater_than", Compare<"Greater">},
    {"less_equal", Compare<"LessOrEqual">},
    {"less_than", Compare<"Less">},
    {"logical_and", Logical<"And">},
    {"logical_not", LogicalNot},
    {"logical_or", Logical<"Or">},
    {"not_equal", NotEqual},
    {"where", Where},
});

}  // namespace

Lowerings ComparisonLowerings() { return kLowerings; }

}  // namespace p2o
