#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Paddle's older quantized form runs a layer on integers, and scales its result:
//     dequantize(layer(quantize(x), w))
// ONNX's consumers know only the other form. The layer is linear in each operand, so this moves the scales:
//     layer(dequantize(quantize(x)), dequantize(w))
// The program must be in single assignment.
void DequantizeBeforeLayers(Program& program);

}  // namespace p2o::paddle
