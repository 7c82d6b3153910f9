#pragma once

#include "engine/ops/op.h"

namespace p2o {

// The source of one operator's random numbers. Making it reads the operator's seed, and names the operator in
// the report. A shape is a 1-D value.
class Noise {
 public:
  // A seed of `unseeded` is none.
  Noise(const Op& op, Builder& b, int64_t unseeded = 0);

  // In [0, 1).
  Value* Uniform(Value* shape, DType dtype) const { return Draw("RandomUniform", shape, dtype); }
  // With mean 0 and deviation 1.
  Value* Normal(Value* shape, DType dtype) const { return Draw("RandomNormal", shape, dtype); }
  // With rate 1.
  Value* Exponential(Value* shape, DType dtype) const;

 private:
  Value* Draw(std::string_view onnx_op, Value* shape, DType dtype) const;

  Builder& b_;
  std::optional<int64_t> seed_;
};

// The type in which to draw for a result of this type. A runtime draws no narrower floats.
constexpr DType DrawnType(DType dtype) { return dtype == DType::kFloat64 ? dtype : DType::kFloat32; }

}  // namespace p2o
