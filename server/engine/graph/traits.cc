#include "engine/graph/traits.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace p2o {
namespace {

using enum Trait;

struct Row {
  std::string_view op;
  Trait traits;
};

// An operator without a row has no traits.
constexpr auto kRows = std::to_array<Row>({
    {"Abs", kElementwise | kNeverRounds},
    {"Acos", kBounded},
    {"Add", kElementwise | kBroadcasts | kWorksOnIntegers},
    {"AffineGrid", kMagnifiesErrors},
    {"And", kElementwise | kBroadcasts},
    {"ArgMax", kNeverRounds},
    {"ArgMin", kNeverRounds},
    {"Asin", kBounded},
    {"Atan", kBounded},
    {"Attention", kStaysFloat32},
    {"AveragePool", kAverages | kPools | kWorksOnIntegers},
    {"BatchNormalization", kBounded | kHasParameters},
    {"Bernoulli", kRandom | kStaysFloat32},
    {"Cast", kElementwise | kNeverRounds},
    {"Ceil", kElementwise | kMagnifiesErrors},
    {"Clip", kElementwise},
    {"Compress", kNeverRounds},
    {"Concat", kNeverRounds | kWorksOnIntegers},
    {"Constant", kStaysFloat32},
    {"ConstantOfShape", kNeverRounds},
    {"Conv", kConvolves},
    {"ConvTranspose", kConvolves},
    {"Cos", kElementwise | kBounded},
    {"Cosh", kWidens},
    {"CumSum", kWidens},
    {"DFT", kStaysFloat32},
    {"DeformConv", kReadsPositions},
    {"DepthToSpace", kSelects | kNeverRounds},
    {"DequantizeLinear", kStaysFloat32},
    {"Det", kWidens | kStaysFloat32},
    {"Div", kElementwise | kBroadcasts},
    {"Dropout", kRandom | kNeverRounds},
    {"DynamicQuantizeLinear", kStaysFloat32},
    {"Einsum", kMultipliesMatrices},
    {"Elu", kElementwise},
    {"Equal", kElementwise | kBroadcasts | kCompares | kNeverRounds},
    {"Erf", kElementwise | kBounded},
    {"Exp", kElementwise | kWidens},
    {"Expand", kRearranges | kNeverRounds},
    {"EyeLike", kStaysFloat32},
    {"Flatten", kReshapes | kRearranges | kSelects | kNeverRounds},
    {"Floor", kElementwise | kMagnifiesErrors},
    {"GRU", kRecurrent},
    {"Gather", kRearranges | kSelects | kNeverRounds},
    {"GatherElements", kNeverRounds},
    {"GatherND", kNeverRounds},
    {"Gelu", kElementwise | kNeverGrows},
    {"Gemm", kMultipliesMatrices | kWorksOnIntegers},
    {"GlobalAveragePool", kAverages | kCombines | kPools | kWorksOnIntegers},
    {"GlobalLpPool", kPools},
    {"GlobalMaxPool", kSelects | kCombines | kPools},
    {"Greater", kElementwise | kBroadcasts | kCompares | kNeverRounds},
    {"GreaterOrEqual", kElementwise | kBroadcasts | kCompares | kNeverRounds},
    {"GridSample", kReadsPositions},
    {"GroupNormalization", kBounded | kHasParameters},
    {"HardSigmoid", kElementwise | kBounded | kWithinOne | kNeverNegative},
    {"HardSwish", kElementwise | kNeverGrows},
    {"Hardmax", kBounded},
    {"Identity", kReshapes | kRearranges | kSelects | kNeverRounds},
    {"InstanceNormalization", kBounded | kHasParameters},
    {"IsInf", kNeverRounds},
    {"IsNaN", kNeverRounds},
    {"LRN", kWideWithin},
    {"LSTM", kRecurrent},
    {"LayerNormalization", kBounded | kHasParameters},
    {"LeakyRelu", kElementwise | kWorksOnIntegers},
    {"Less", kElementwise | kBroadcasts | kCompares | kNeverRounds},
    {"LessOrEqual", kElementwise | kBroadcasts | kCompares | kNeverRounds},
    {"Log", kElementwise | kBounded | kMagnifiesErrors},
    {"LpNormalization", kBounded | kWideWithin},
    {"LpPool", kPools | kWideWithin},
    {"MatMul", kMultipliesMatrices | kWorksOnIntegers},
    {"Max", kElementwise | kBroadcasts},
    {"MaxPool", kSelects | kPools},
    {"MaxRoiPool", kPools | kReadsPositions},
    {"Min", kElementwise | kBroadcasts},
    {"Mod", kBroadcasts | kMagnifiesErrors},
    {"Mul", kElementwise | kBroadcasts | kWorksOnIntegers},
    {"Multinomial", kRandom | kStaysFloat32},
    {"Neg", kElementwise},
    {"NonZero", kNeverRounds},
    {"Not", kElementwise},
    {"OneHot", kStaysFloat32},
    {"Or", kElementwise | kBroadcasts},
    {"PRelu", kHasParameters},
    {"Pad", kNeverRounds},
    {"Pow", kElementwise | kBroadcasts},
    {"QuantizeLinear", kStaysFloat32 | kMagnifiesErrors},
    {"RMSNormalization", kBounded | kWideWithin | kHasParameters},
    {"RNN", kRecurrent},
    {"RandomNormal", kRandom | kStaysFloat32},
    {"RandomNormalLike", kRandom | kStaysFloat32},
    {"RandomUniform", kRandom | kStaysFloat32},
    {"RandomUniformLike", kRandom | kStaysFloat32},
    {"Range", kWidens | kMagnifiesErrors},
    {"Reciprocal", kElementwise},
    {"ReduceL2", kWideWithin},
    {"ReduceLogSum", kWideWithin},
    {"ReduceLogSumExp", kWideWithin},
    {"ReduceMax", kCombines},
    {"ReduceMean", kAverages | kCombines},
    {"ReduceMin", kCombines},
    {"ReduceProd", kCombines | kWidens},
    {"ReduceSum", kCombines},
    {"ReduceSumSquare", kWidens},
    {"Relu", kElementwise},
    {"Reshape", kReshapes | kRearranges | kSelects | kNeverRounds},
    {"Resize", kNeverGrows | kReadsPositions},
    {"ReverseSequence", kNeverRounds},
    {"RoiAlign", kReadsPositions},
    {"Round", kElementwise | kMagnifiesErrors},
    {"STFT", kStaysFloat32},
    {"ScatterElements", kNeverRounds},
    {"ScatterND", kNeverRounds},
    {"Selu", kElementwise},
    {"Shape", kReadsOnlyShape},
    {"Sigmoid", kElementwise | kBounded | kWithinOne | kNeverNegative | kWorksOnIntegers},
    {"Sign", kBounded},
    {"Sin", kElementwise | kBounded},
    {"Sinh", kWidens},
    {"Size", kReadsOnlyShape},
    {"Slice", kRearranges | kSelects | kNeverRounds},
    {"Softmax", kBounded | kNeverNegative},
    {"Softplus", kElementwise},
    {"Softsign", kBounded},
    {"SpaceToDepth", kNeverRounds},
    {"Split", kRearranges | kSelects | kNeverRounds},
    {"Sqrt", kElementwise},
    {"Squeeze", kReshapes | kRearranges | kSelects | kNeverRounds},
    {"Sub", kElementwise | kBroadcasts},
    {"Tanh", kElementwise | kBounded | kWithinOne},
    {"Tile", kRearranges | kNeverRounds},
    {"TopK", kNeverRounds},
    {"Transpose", kRearranges | kSelects | kNeverRounds},
    {"Trilu", kNeverRounds},
    {"Unique", kStaysFloat32},
    {"Unsqueeze", kReshapes | kRearranges | kSelects | kNeverRounds},
    {"Upsample", kReadsPositions},
    {"Where", kElementwise | kBroadcasts | kNeverRounds},
    {"Xor", kElementwise | kBroadcasts},
});
static_assert(std::ranges::adjacent_find(kRows, std::ranges::greater_equal(), &Row::op) == kRows.end(),
              "one row for each operator, in ASCII order");

// The passes ask about every node in every round, so the rows are also hashed, at compile time.
constexpr size_t kSlots = 1024;
static_assert(kRows.size() < kSlots / 4);

constexpr size_t FirstSlot(std::string_view op) {
  return (op.size() * 131 + static_cast<uint8_t>(op.front()) * 31 + static_cast<uint8_t>(op.back())) % kSlots;
}

constexpr auto kHashed = [] {
  std::array<const Row*, kSlots> rows{};
  for (const Row& row : kRows) {
    size_t slot = FirstSlot(row.op);
    while (rows.at(slot)) slot = (slot + 1) % kSlots;
    rows.at(slot) = &row;
  }
  return rows;
}();

}  // namespace

bool Has(const Node& node, Trait traits) {
  if (!node.domain.empty() || node.op.empty()) return false;
  for (size_t slot = FirstSlot(node.op); const Row* row = kHashed.at(slot); slot = (slot + 1) % kSlots) {
    if (row->op == node.op) return (std::to_underlying(row->traits) & std::to_underlying(traits)) != 0;
  }
  return false;
}

}  // namespace p2o
