#include "engine/passes/pattern.h"
#include "engine/passes/rewriting.h"

// Finds LayerNormalization and RMSNormalization where they were written out.

namespace p2o {
namespace {

// The last axes of a tensor.
struct Covered {
  std::vector<int64_t> shape;
  int64_t count = 1;
};

// Unset unless `axes` are the last of `x`, and their lengths are fixed and few enough for a scale to be held.
std::optional<Covered> CoveredBy(const Value* axes, const Value* x) {
  constexpr int64_t kMostElements = 1 << 16;
  const std::vector<int64_t> list = axes->AsInts().value_or(std::vector<int64_t>());
  if (!x->type.shape || list.empty() || list.front() < 0 || list != Indices(list.front(), x->rank()))
    return {};
  Covered covered;
  for (const Dim length : std::span(x->shape()).last(list.size())) {
    if (!length.is_number() || length == 0 || length.value() > kMostElements / covered.count) return {};
    covered.count *= covered.shape.emplace_back(length.value());
  }
  return covered;
}

bool KeepsAxes(const Value* x) { return x->producer() && x->producer()->Int("keepdims", 1) == 1; }

bool DividesSumByCount(const Value* quotient) {
  const Node* division = ProducerOf(quotient, "Div");
  const Node* sum = division ? ProducerOf(division->input(0), "ReduceSum") : nullptr;
  const auto covered = sum && sum->input(1) ? CoveredBy(sum->input(1), sum->input(0)) : std::nullopt;
  return covered && division->input(1)->AsReal() == covered->count;
}

// The second form is how paddle.var is saved.
Pattern Mean(const Pattern& x, const Pattern& axes) {
  return Call("ReduceMean", {x, axes}).Where(KeepsAxes) |
         (Call("ReduceSum", {x, axes}).Where(KeepsAxes) / Pattern()).Where(DividesSumByCount);
}

Pattern Square(const Pattern& x) { return x * x | Call("Pow", {x, 2}); }

Pattern OverRoot(const Pattern& above, const Pattern& below) {
  const Pattern root = Call("Sqrt", {below}) | Call("Pow", {below, 0.5});
  return above / root | above * (Call("Reciprocal", {root}) | 1 / root | Call("Pow", {below, -0.5}));
}

// What the two formulas share.
struct Normalization {
  Pattern x;
  Pattern axes;
  Pattern epsilon = Pattern().Where([](const Value* number) { return number->AsReal() > 0; });

  // Without a scale it gets ones, into which later rules fold what follows.
  Patch As(std::string_view op, Value* scale, const Match& m, Model& model) const {
    const std::optional<Covered> covered = CoveredBy(m[axes], m[x]);
    if (!covered || m[x]->dtype() != DType::kFloat32 || !HaveSameType(m[x], m.result())) return {};
    const int64_t bytes = covered->count * ByteSize(DType::kFloat32);
    if (scale ? scale->fixed_shape() != covered->shape : !model.ReserveMemory(bytes)) return {};
    return [=, this, &m](Builder& b) {
      const std::string one = Tensor::FromInts(DType::kFloat32, {}, std::vector<int64_t>{1}).Load();
      Value* factors =
          scale ? scale : b.Constant({DType::kFloat32, covered->shape, RepeatedBytes(one, bytes)});
      return b.Emit(op, {m[x], factors},
                    {{"axis", -std::ssize(covered->shape)}, {"epsilon", *m[epsilon]->AsReal()}});
    };
  }
};

}  // namespace

bool FuseLayerNormalization(Model& model) {
  const Normalization norm;
  const auto& [x, axes, epsilon] = norm;
  const auto centred = [&] { return x - Mean(x, axes); };  // People may compute it twice.
  return Fuse(model, {{OverRoot(centred(), Mean(Square(centred()), axes) + epsilon),
                       [&](const Match& m) { return norm.As("LayerNormalization", nullptr, m, model); }}});
}

bool FuseRmsNormalization(Model& model) {
  const Normalization norm;
  const auto& [x, axes, epsilon] = norm;
  const Pattern scale;
  const Pattern ones = Pattern().Where([](const Value* factors) { return IsFilledWith(factors, 1); });
  const Pattern unscaled = Call("RMSNormalization", {x, ones}).Sole();
  const auto with_scale = [&](const Match& m) -> Patch {
    if (!HaveSameType(m[scale], m[ones])) return {};
    return [&](Builder& b) {
      return b.Emit("RMSNormalization", {m[x], m[scale]}, m[unscaled]->producer()->attributes);
    };
  };
  return Fuse(model, {{OverRoot(x | x * scale, Mean(Square(x), axes) + epsilon),
                       [&](const Match& m) { return norm.As("RMSNormalization", m[scale], m, model); }},
                      {unscaled * scale, with_scale}});
}

}  // namespace p2o
