#include <array>

#include "engine/consumers/profiles.h"
#include "engine/decompose/detection.h"
#include "engine/decompose/integer_reductions.h"
#include "engine/decompose/random.h"
#include "engine/decompose/spectral.h"

namespace p2o {
namespace {

constexpr auto kQuirks = std::to_array<Quirk>({
    // It reduces integers in float64, which rounds from 2^53 on, and saturates where Paddle wraps.
    {.op = "ReduceProd", .versions = Since(1, 25), .cure = ExactProduct, .shown_by = "exact_integers"},
    {.op = "ReduceSum",
     .versions = Since(1, 25),
     .opsets = Before(11),
     .cure = ExactSumOfHalves,
     .shown_by = "exact_integers"},
    {.op = "ReduceSum",
     .versions = Since(1, 25),
     .opsets = Since(11),
     .cure = ExactRunningSum,
     .shown_by = "exact_integers"},
    // Its method loses more digits the longer the signal is.
    {.op = "DFT", .opsets = Since(17), .cure = DftInFloat64, .shown_by = "fourier"},
    // It has no kernels for the versions that opset 22 brought.
    {.op = "MaxRoiPool", .opsets = Since(22), .cure = MaxRoiPoolInLoop, .shown_by = "regions"},
    {.op = "RoiAlign", .opsets = Since(22), .cure = RoiAlignInLoop, .shown_by = "regions"},
    {.op = "RandomNormal", .opsets = Since(22), .cure = NormalByTosses, .shown_by = "random_numbers"},
    {.op = "RandomNormalLike", .opsets = Since(22), .cure = NormalByTosses, .shown_by = "random_numbers"},
    {.op = "RandomUniform", .opsets = Since(22), .cure = UniformByTosses, .shown_by = "random_numbers"},
    {.op = "RandomUniformLike", .opsets = Since(22), .cure = UniformByTosses, .shown_by = "random_numbers"},
});

}  // namespace

Profile OnnxRuntimeProfile(const ConsumerOptions& options) {
  Profile profile{.name = "ONNX Runtime", .versions = Since(1, 17)};
  if (options.fuse_quantization)
    profile.quantization = {.form = QuantizationForm::kFused, .without_range = "it runs in float"};
  profile.Add(kQuirks);
  AddPortableSpellings(profile);
  return profile;
}

}  // namespace p2o
