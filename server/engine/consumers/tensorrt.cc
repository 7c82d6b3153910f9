// The sources are NVIDIA's table of supported operators for each version, and its parser's change log. A row
// that names no test rests on those alone.

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

#include "engine/base/invalid_option.h"
#include "engine/base/mention.h"
#include "engine/consumers/conditions.h"
#include "engine/consumers/profiles.h"
#include "engine/consumers/tensorrt_files.h"
#include "engine/decompose/elementary.h"
#include "engine/decompose/full_range.h"
#include "engine/decompose/indexing.h"
#include "engine/decompose/loop_forms.h"
#include "engine/decompose/math.h"
#include "engine/decompose/network.h"
#include "engine/decompose/ranking.h"
#include "engine/decompose/suppression.h"
#include "engine/decompose/tensor.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/detection/suppression.h"
#include "engine/passes/passes.h"

namespace p2o {
namespace {

constexpr auto kLacking =
    std::to_array<std::string_view>({"Bernoulli", "BitShift", "Col2Im", "Compress", "Det", "DFT",
                                     "MaxRoiPool", "MaxUnpool", "Multinomial", "Unique"});
constexpr auto kLackingBefore85 = std::to_array<std::string_view>(
    {"Mod", "NonMaxSuppression", "NonZero", "OneHot", "RandomNormal", "RandomNormalLike", "RoiAlign"});
constexpr auto kLackingBefore82 =
    std::to_array<std::string_view>({"GatherND", "If", "ScatterElements", "ScatterND"});

bool TakesComputedCount(const Node& top_k) { return !top_k.input(1)->constant; }

bool TakesTooMany(const Node& top_k) { return top_k.input(1)->AsReal() > 3840; }

bool GivesIndices(const Node& pool) { return pool.outputs().size() > 1; }

bool BranchesDifferInRank(const Node& node) {
  return !std::ranges::all_of(node.outputs(),
                              [](const Value* value) { return value->type.shape.has_value(); });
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

bool SuppressesPolygons(const Node& loop) {
  bool selects = false;
  ForEachNode(*loop.bodies.front(), [&](const Node& node) { selects = selects || node.Is("NonZero"); });
  return selects && loop.origin && loop.origin->op.contains("_nms");
}

bool StacksWithoutCount(const Node& loop) { return !loop.input(0) && !StackedResults(loop).empty(); }

bool StacksByData(const Node& loop) {
  return loop.input(0) && !StackedResults(loop).empty() && !FollowsFromShapes(loop.input(0));
}

std::string BoundTheLoop() {
  return Format(
      "Give the loop a bound that is a number or a length, as in `while i < 100 and ...`, and export the "
      "model "
      "again. Or end the model before it with {}.",
      Mention(Option::kOutputs));
}

// The parser takes the length of what a loop stacks from its count, and knows the pass's number only with
// one.
void FitLoops(Model& model) {
  for (const auto edit : {CountPasses, CarryPassNumber, DropCondition}) {
    ForEachNode(model.graph(), [&](Node& node) {
      Builder b(model, node);
      if (node.Is("Loop")) edit(node, b);
    });
  }
  RemoveDeadNodes(model);
}

constexpr auto kQuirks = std::to_array<Quirk>({
    {.op = "BitwiseAnd", .cure = BitwiseByArithmetic},
    {.op = "BitwiseNot", .cure = NotBySubtracting},
    {.op = "BitwiseOr", .cure = BitwiseByArithmetic},
    {.op = "BitwiseXor", .cure = BitwiseByArithmetic},
    {.op = "GatherND", .versions = Before(8, 2), .cure = GatherNdByGather},
    {.op = "GridSample", .versions = Before(8, 5), .cure = GridSampleByGathering},
    {.op = "IsInf", .versions = Before(10, 1), .cure = IsInfByComparing},
    {.op = "IsNaN", .versions = Before(8, 2), .cure = IsNanByComparing},
    {.op = "LayerNormalization", .versions = Before(8, 6), .cure = LayerNormalizationFormula},
    {.op = "Mod", .versions = Before(8, 5), .cure = IntegerModByDividing},
    {.op = "Reciprocal", .versions = Before(8, 5), .cure = ReciprocalByDiv},
    {.op = "Round", .versions = Before(8, 2), .cure = RoundByFloor},
    // It builds a scatter with a reduction, and overwrites.
    {.op = "ScatterElements",
     .versions = Before(10, 0),
     .cure = ScatterSumOrProduct,
     .shown_by = "test_tensorrt.test_scatter_that_adds"},
    {.op = "ScatterElements", .versions = Before(10, 0), .cure = ScatterExtreme},
    {.op = "ScatterND", .versions = Before(8, 2), .cure = ScatterNdByComparing},
    {.op = "Sign", .versions = Before(8, 2), .cure = SignByComparing},
    {.op = "Trilu", .versions = Before(8, 5), .cure = MaskedTriangle},
    {.op = "Xor", .versions = Before(8, 4), .cure = OrByCounting},
    // A branch or a Loop next to shapes that depend on the data is more than it can be relied on to build.
    {.op = kGreedyNms, .cure = GreedyNmsWithoutSecondLook},
    {.op = kMatrixNms, .cure = MatrixNmsAtOnce, .shown_by = "backends"},
    {.op = kStableTopK, .cure = PlainTopK},
    {.when = IsCustom, .rejects = "a custom node unless it has a plugin for it"},
    {.when = HasSequence, .rejects = "sequences of tensors"},
    {.op = "AveragePool", .when = IsDilated, .rejects = "dilated pooling"},
    {.op = "GridSample", .when = IsNoImage, .rejects = "a GridSample of volumes"},
    {.op = "If", .when = BranchesDifferInRank, .rejects = "an If whose branches differ in rank"},
    {.op = "Loop", .when = SuppressesPolygons, .rejects = "a Loop in which shapes depend on the data"},
    {.op = "Loop", .when = ChangesCarriedShape, .rejects = "a Loop whose values change their shape"},
    {.op = "Loop",
     .when = StacksWithoutCount,
     .versions = Before(10, 15),
     .miscomputes = "a list that a Loop without a bound fills, as it takes it to have 1,024 rows",
     .remedy = BoundTheLoop,
     .shown_by = "test_tensorrt.test_list_without_a_bound"},
    {.op = "Loop",
     .when = StacksWithoutCount,
     .rejects = "a list that a Loop without a bound fills",
     .remedy = BoundTheLoop,
     .shown_by = "test_tensorrt.test_list_without_a_bound"},
    {.op = "Loop",
     .when = StacksByData,
     .rejects = "a list whose length a Loop takes from computed data",
     .remedy = BoundTheLoop,
     .shown_by = "test_tensorrt.test_list_as_long_as_the_data_says"},
    {.op = "MaxPool", .when = GivesIndices, .rejects = "the indices of a MaxPool"},
    {.op = "MaxPool", .when = IsDilated, .rejects = "dilated pooling"},
    {.op = "Resize", .when = IsCubic, .versions = Before(8, 5), .rejects = "cubic resizing"},
    {.op = "TopK",
     .when = TakesComputedCount,
     .versions = Before(8, 6),
     .rejects = "a TopK whose count is computed"},
    {.op = "TopK", .when = TakesTooMany, .rejects = "a TopK of more than 3840 elements"},
});

// People copy versions such as "10", "v8.6" and "8.6.1.6".
Release ParseVersion(const std::string& given) {
  if (given.empty()) return {8, 6};
  std::string_view text = given;
  text.remove_prefix(std::min(text.find_first_not_of(" \tvV"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  std::vector<int> numbers;
  bool is_valid = true;
  for (const auto part : std::views::split(text, '.')) {
    const auto [end, error] = std::from_chars(part.begin(), part.end(), numbers.emplace_back());
    is_valid = is_valid && error == std::errc() && end == part.end() && numbers.back() >= 0 &&
               (numbers.back() < 100 || numbers.size() == 4);
  }
  if (!is_valid || numbers.empty() || numbers.size() > 4 || numbers.front() < 8) {
    throw InvalidOption(Format("{} is not a supported version of TensorRT", Quoted(given)),
                        Format("Give one from 8.0 on, as in {}.", Mention(Option::kTensorrtVersion, "10.3")));
  }
  numbers.resize(4);
  return {numbers[0], numbers[1], numbers[2]};
}

Between<int> OpsetsOf(Release version) {
  // The first version that is documented to read each opset.
  constexpr auto kNewestOpsets = std::to_array<std::pair<Release, int>>(
      {{{10, 15}, 24}, {{10, 0}, 20}, {{9, 0}, 19}, {{8, 4}, 17}, {{0, 0}, 13}});
  return {version.major >= 10 ? 9 : kMinOpset,
          std::ranges::find_if(kNewestOpsets, [&](const auto& row) { return version >= row.first; })->second};
}

}  // namespace

Profile TensorRtProfile(const ConsumerOptions& options) {
  const Release version = ParseVersion(options.tensorrt_version);
  const bool is_explicit = options.explicit_quantization || version.major >= 11;  // That has no calibrators.
  Profile profile{
      .name = Format("TensorRT {}.{}", version.major, version.minor),
      .versions = {version, version},
      .opsets = OpsetsOf(version),
      .only_warns = true,
      .quantization = {.form = is_explicit ? QuantizationForm::kLayerInputs : QuantizationForm::kRangesOnly,
                       .stores_float_weights = version.major < 10,
                       .without_range = "TensorRT runs it in float"},
      .prepare_names = PrepareTensorRtNames,
      .side_files = [version, is_half = options.is_half](Model& model, Names& names, Ranged ranged) {
        return TensorRtFiles(model, names, ranged, version, is_half);
      }};
  // It reads opset 23 from 10.15. Its Attention takes only operands of four axes, and DeformConv needs a
  // plugin.
  profile.large_operators = {{"RMSNormalization", Since(23)}, {"RotaryEmbedding", Since(23)}};
  profile.Add(kQuirks);
  profile.Lacks(kLacking);
  profile.Lacks(kLackingBefore85, Before(8, 5));
  profile.Lacks(kLackingBefore82, Before(8, 2));
  profile.graph_guards.push_back(FitLoops);
  AddPortableSpellings(profile);
  return profile;
}

}  // namespace p2o
