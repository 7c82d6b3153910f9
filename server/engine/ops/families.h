#pragma once

#include "engine/ops/lowering.h"

namespace p2o {

// One file each. registry.cc lists them all.
Lowerings ActivationLowerings();
Lowerings ArithmeticLowerings();
Lowerings ComparisonLowerings();
Lowerings ControlFlowLowerings();
Lowerings ConvolutionLowerings();
Lowerings CreationLowerings();
Lowerings GridSampleLowerings();
Lowerings IndexingLowerings();
Lowerings InterpolationLowerings();
Lowerings MatrixProductLowerings();
Lowerings NormalizationLowerings();
Lowerings PaddingLowerings();
Lowerings PoolingLowerings();
Lowerings RecurrentLowerings();
Lowerings ReductionLowerings();
Lowerings ShapeLowerings();
Lowerings SlicingLowerings();
Lowerings UnaryMathLowerings();
Lowerings ViterbiLowerings();

}  // namespace p2o
