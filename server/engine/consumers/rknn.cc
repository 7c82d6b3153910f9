// The source is Rockchip's table of supported operators for toolkit 2.3.0, which a row that names no test
// rests on. It also lists TopK and CumSum as missing, but 2.3.2 and 2.5.0 build both of reals.

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <limits>

#include "engine/base/mention.h"
#include "engine/consumers/conditions.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/full_range.h"
#include "engine/decompose/indexing.h"
#include "engine/decompose/math.h"
#include "engine/decompose/network.h"
#include "engine/decompose/plain_layers.h"
#include "engine/decompose/tensor.h"

namespace p2o {
namespace {

constexpr auto kLacking = std::to_array<std::string_view>({"Acos",
                                                           "Acosh",
                                                           "Asin",
                                                           "Asinh",
                                                           "Atan",
                                                           "Atanh",
                                                           "Bernoulli",
                                                           "BitShift",
                                                           "Col2Im",
                                                           "Compress",
                                                           "Cosh",
                                                           "DeformConv",
                                                           "Det",
                                                           "DFT",
                                                           "GatherND",
                                                           "GridSample",
                                                           "Hardmax",
                                                           "If",
                                                           "IsInf",
                                                           "IsNaN",
                                                           "Loop",
                                                           "LpPool",
                                                           "Multinomial",
                                                           "NonMaxSuppression",
                                                           "NonZero",
                                                           "OneHot",
                                                           "RandomNormal",
                                                           "RandomNormalLike",
                                                           "RandomUniform",
                                                           "RandomUniformLike",
                                                           "Range",
                                                           "ReduceLogSumExp",
                                                           "ReduceProd",
                                                           "RNN",
                                                           "ScatterElements",
                                                           "Shrink",
                                                           "Sinh",
                                                           "STFT",
                                                           "Unique"});

bool TakesVolume(const Node& node) { return node.input(0)->rank() == 5; }

bool CapsInfinity(const Node& min) {
  return min.inputs().size() == 2 && min.input(1)->rank() == 0 && min.input(1)->dtype() == DType::kFloat32 &&
         min.input(1)->AsReal() == std::numeric_limits<float>::max();
}

Values MinByClip(const Node& min, Builder& b) {
  return b.Emit("Clip", {min.input(0), nullptr, min.input(1)});
}

constexpr auto kQuirks = std::to_array<Quirk>({
    {.op = "BitwiseAnd", .cure = BitwiseByArithmetic},
    {.op = "BitwiseNot", .cure = NotBySubtracting},
    {.op = "BitwiseOr", .cure = BitwiseByArithmetic},
    {.op = "BitwiseXor", .cure = BitwiseByArithmetic},
    {.op = "Abs", .cure = AbsByMax},
    {.op = "Ceil", .cure = CeilByFloor},
    {.op = "Celu", .cure = CeluFormula},
    // It makes a convolution of a sum of reals, and leaves one of integers to a kernel that devices lack.
    {.op = "CumSum", .cure = CountFlagsInReals, .shown_by = "test_rknn.test_programs"},
    {.op = "GatherND", .cure = GatherNdByGather, .shown_by = "test_rknn.test_programs"},
    {.op = "GridSample", .cure = GridSampleByGathering},
    {.op = "IsInf", .cure = IsInfByComparing},
    {.op = "IsNaN", .cure = IsNanByComparing},
    {.op = "Mean", .cure = SumByAdding},
    // The keys of a sort have such a Min, for which it finds no kernel.
    {.op = "Min", .when = CapsInfinity, .cure = MinByClip, .shown_by = "test_rknn.test_programs"},
    {.op = "Neg", .cure = NegByProduct},
    {.op = "Not", .cure = NotByComparing},
    {.op = "Or", .cure = OrByCounting},
    {.op = "Reciprocal", .cure = ReciprocalByDiv},
    {.op = "ReduceL1", .cure = NormFormula},
    {.op = "ReduceL2", .cure = NormFormula},
    {.op = "ReduceProd", .cure = ShortProduct},
    {.op = "ReduceSumSquare", .cure = NormFormula},
    // It aborts.
    {.op = "Resize", .when = TakesVolume, .cure = ResizeAsImages, .shown_by = "test_rknn.test_programs"},
    {.op = "Round", .cure = RoundByFloor},
    {.op = "Selu", .cure = SeluFormula},
    {.op = "Sign", .cure = SignByComparing},
    {.op = "Softsign", .cure = SoftsignFormula},
    {.op = "Sum", .cure = SumByAdding},
    {.op = "Tan", .cure = TanFormula},
    {.op = "ThresholdedRelu", .cure = ThresholdedReluFormula},
    {.op = "Trilu", .cure = MaskedTriangle},
    {.op = "Xor", .cure = OrByCounting},
    {.when = IsCustom, .rejects = "a custom node unless it has a plugin for it"},
    {.when = HasSequence, .rejects = "sequences of tensors"},
    {.op = "CumSum", .when = TakesIntegers, .rejects = "a CumSum of integers"},
    {.op = "Resize", .when = IsCubic, .rejects = "cubic resizing"},
});

bool IsQuantizedProduct(const Node& node) {
  const Node* producer = node.Is("MatMul") ? node.input(1)->producer() : nullptr;
  return producer && producer->Is("DequantizeLinear");
}

// "N,3,48,N"
std::string Lengths(const Value* input) {
  return absl::StrJoin(input->shape(), ",", [](std::string* text, Dim length) {
    *text += length.is_number() ? std::to_string(length.value()) : "N";
  });
}

void WarnOfFreeInputs(Model& model, const Profile& profile) {
  const Values& inputs = model.graph().inputs;
  constexpr size_t kMostListed = 8;
  const std::string all_shapes =
      absl::StrJoin(std::span(inputs).first(std::min(inputs.size(), kMostListed)), ", ",
                    [](std::string* text, const Value* input) { *text += "[" + Lengths(input) + "]"; }) +
      (inputs.size() > kMostListed ? ", ..." : "");
  for (const Value* input : inputs) {
    if (input->fixed_shape()) continue;
    model.Warn(nullptr, Reason::kBackendUnsupported,
               Format("{} builds the input {} only for shapes that it is given, and this one is dynamic",
                      profile.name, Quoted(input->name)),
               Format("Pass {}, with a number for each N. Or keep it dynamic, and list every shape that you "
                      "need in the "
                      "toolkit: rknn.config(dynamic_input=[[{}], ...]).",
                      Mention(Option::kInputShapes, input->name, Lengths(input)), all_shapes));
  }
}

void Review(Model& model, const Profile& profile) {
  WarnOfFreeInputs(model, profile);
  ForEachNode(model.graph(), [&](const Node& node) {
    if (!IsQuantizedProduct(node)) return;
    model.Warn(
        node.origin, Reason::kBackendUnsupported,
        Format("{} can stall or crash on a quantized MatMul, as it does in a Transformer", profile.name),
        Format("If its build fails, pass {}, and let the toolkit quantize the float graph.",
               Mention(Option::kBackend, "others")));
  });
}

}  // namespace

Profile RknnProfile(const ConsumerOptions& /*options*/) {
  Profile profile{.name = "RKNN Toolkit2",
                  .opsets = {12, 19},
                  .only_warns = true,
                  .review = Review,
                  .quantization = {.form = QuantizationForm::kEverywhere,
                                   .without_range = "the toolkit may fail to build it"}};
  profile.Add(kQuirks);
  profile.Lacks(kLacking);
  AddPortableSpellings(profile);
  return profile;
}

}  // namespace p2o
