#include "engine/legalize/early_opsets.h"

#include <array>

#include "engine/consumers/conditions.h"
#include "engine/decompose/detection.h"
#include "engine/decompose/math.h"
#include "engine/decompose/network.h"
#include "engine/decompose/polygon_suppression.h"
#include "engine/decompose/ranking.h"
#include "engine/decompose/spectral.h"
#include "engine/decompose/suppression.h"
#include "engine/decompose/tensor.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/detection/suppression.h"

namespace p2o {
namespace {

constexpr auto kQuirks = std::to_array<Quirk>({
    {.op = "BitwiseAnd", .opsets = Before(18), .cure = BitwiseByArithmetic},
    {.op = "BitwiseNot", .opsets = Before(18), .cure = NotBySubtracting},
    {.op = "BitwiseOr", .opsets = Before(18), .cure = BitwiseByArithmetic},
    {.op = "BitwiseXor", .opsets = Before(18), .cure = BitwiseByArithmetic},
    {.op = "Clip", .opsets = Before(12), .cure = ClipOtherTypes},
    {.op = "ConstantOfShape", .opsets = Before(9), .cure = ExpandedScalar},
    {.op = "DFT", .opsets = Before(17), .cure = DftByMatrix},
    {.op = "Gather", .opsets = Before(11), .cure = GatherFromEnd},
    {.op = "Gelu", .opsets = Before(20), .cure = GeluFormula},
    {.op = "GreaterOrEqual", .opsets = Before(12), .cure = OrEqual},
    {.op = "GridSample", .opsets = Before(16), .cure = GridSampleByGathering},
    {.op = "GridSample", .when = IsNoImage, .opsets = Before(20), .cure = GridSampleByGathering},
    {.op = "HardSwish", .opsets = Before(14), .cure = HardSwishFormula},
    {.op = "Hardmax", .opsets = Before(13), .cure = OnLastAxis},
    {.op = "LayerNormalization", .opsets = Before(17), .cure = LayerNormalizationFormula},
    {.op = "LessOrEqual", .opsets = Before(12), .cure = OrEqual},
    {.op = "LogSoftmax", .opsets = Before(13), .cure = OnLastAxis},
    {.op = "Max", .opsets = Before(12), .cure = IntegerExtreme},
    {.op = "Min", .opsets = Before(12), .cure = IntegerExtreme},
    {.op = "Pow", .opsets = Before(12), .cure = PowOfOneType},
    {.op = "Reshape", .opsets = Before(14), .cure = ReshapeToZeros},
    {.op = "RoiAlign", .opsets = Before(10), .cure = RoiAlignInLoop},
    {.op = "RoiAlign", .opsets = Before(16), .cure = AlignedRoiAlign},
    {.op = "ScatterElements", .opsets = Before(16), .cure = ScatterSumOrProduct},
    {.op = "ScatterElements", .opsets = Before(18), .cure = ScatterExtreme},
    {.op = "Softmax", .opsets = Before(13), .cure = OnLastAxis},
    {.op = "Split", .opsets = Before(13), .cure = SplitAtRunTime},
    {.op = "Trilu", .opsets = Before(14), .cure = MaskedTriangle},
    // No opset has the composite nodes.
    {.op = kGreedyNms, .cure = GreedyNmsWithSecondLook},
    {.op = kMatrixNms, .cure = MatrixNmsInLittleMemory},
    {.op = kPolygonNms, .cure = PolygonNmsInRounds},
    {.op = kStableTopK, .cure = TopKWithSpareOrder},
});

}  // namespace

std::span<const Quirk> EarlyOpsetQuirks() { return kQuirks; }

}  // namespace p2o
