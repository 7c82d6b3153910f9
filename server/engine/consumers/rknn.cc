// The source is Rockchip's table of supported operators.

#include <array>

#include "engine/base/mention.h"
#include "engine/consumers/conditions.h"
#include "engine/consumers/profiles.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/math.h"
#include "engine/decompose/network.h"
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

constexpr auto kQuirks = std::to_array<Quirk>({
    {.op = "BitwiseAnd", .cure = BitwiseByArithmetic},
    {.op = "BitwiseNot", .cure = NotBySubtracting},
    {.op = "BitwiseOr", .cure = BitwiseByArithmetic},
    {.op = "BitwiseXor", .cure = BitwiseByArithmetic},
    {.op = "Abs", .cure = AbsByMax},
    {.op = "Ceil", .cure = CeilByFloor},
    {.op = "Celu", .cure = CeluFormula},
    {.op = "GridSample", .cure = GridSampleByGathering},
    {.op = "IsNaN", .cure = IsNanByComparing},
    {.op = "Mean", .cure = SumByAdding},
    {.op = "Neg", .cure = NegByProduct},
    {.op = "Not", .cure = NotByComparing},
    {.op = "Or", .cure = OrByCounting},
    {.op = "Reciprocal", .cure = ReciprocalByDiv},
    {.op = "ReduceL1", .cure = NormFormula},
    {.op = "ReduceL2", .cure = NormFormula},
    {.op = "ReduceProd", .cure = ShortProduct},
    {.op = "ReduceSumSquare", .cure = NormFormula},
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
    {.op = "Resize", .when = IsCubic, .rejects = "cubic resizing"},
});

bool IsQuantizedProduct(const Node& node) {
  const Node* producer = node.Is("MatMul") ? node.input(1)->producer() : nullptr;
  return producer && producer->Is("DequantizeLinear");
}

void WarnOfFreeInputs(Model& model, const Profile& profile) {
  for (const Value* input : model.graph().inputs) {
    if (input->fixed_shape()) continue;
    std::string lengths;
    for (const Dim dim : input->shape())
      lengths += (lengths.empty() ? "" : ",") + (dim.is_number() ? std::to_string(dim.value()) : "N");
    model.Warn(
        nullptr, Reason::kBackendUnsupported,
        Format("{} rejects the free lengths of the input {}", profile.name, Quoted(input->name)),
        Format("Pass {}, with a number for each N.", Mention(Option::kInputShapes, input->name, lengths)));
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
