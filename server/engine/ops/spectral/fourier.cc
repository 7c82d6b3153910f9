#include "engine/ops/spectral/complex_parts.h"
#include "engine/ops/spectral/families.h"
#include "engine/ops/spectral/framing.h"

namespace p2o {
namespace {

// Axes here count from the front, so they mean the same with and without the axis of parts.
std::vector<int64_t> SignalAxes(const Op& op, int64_t rank) {
  std::vector<int64_t> axes = op.Ints("axes");
  if (axes.empty() || std::ssize(axes) > rank) throw MalformedGraph("its axes do not fit its input");
  for (int64_t& axis : axes) axis = NormalizeAxis(axis, rank);
  return axes;
}

// The last axis of `z` has one part or two. An inverse transform is this one between two conjugations: ONNX
// Runtime's own inverse scales in float32, whatever the type.
Value* Dft(Builder& b, Value* z, int64_t axis, bool onesided = false) {
  // Before opset 20 the first axis is a batch.
  if (axis == 0) return b.Squeeze(Dft(b, b.Unsqueeze(z, {0}), 1, onesided), {0});
  return b.Emit("DFT", {z, nullptr, b.Int(axis)}, {{"onesided", onesided}});
}

Value* Directed(Builder& b, Value* z, bool forward) { return forward ? z : Conjugate(b, z); }

// Multiplies `y` by a power of the number of points that `signal` has along the axes.
Value* Scaled(Builder& b, Value* y, Value* signal, const std::vector<int64_t>& axes, double power) {
  if (power == 0) return y;
  Value* points = b.Int(1);
  for (const int64_t axis : axes) points = b.Mul(points, b.AsScalar(b.Length(signal, axis)));
  return b.Mul(y, b.Pow(b.Cast(points, y->dtype()), power));
}

// The power of the number of points by which Paddle multiplies.
double NormalizingPower(const Op& op) {
  const std::string_view mode = op.Choice("normalization", {"backward", "forward", "ortho"});
  const bool divides = op.Bool("forward") == (mode == "forward");
  if (mode == "ortho") return -0.5;
  return divides ? -1 : 0;
}

// Bins that are their own mirror image are real. Rounding noise in their imaginary parts would turn a phase
// of pi into -pi.
Value* WithRealCorners(Builder& b, Value* spectrum, Value* signal, const std::vector<int64_t>& axes) {
  Value* is_zero = b.Equal(b.Ints({0, 1}), 1);
  for (const int64_t axis : axes) {
    Value* bins = b.Iota(b.Length(spectrum, axis));
    Value* is_mirrored = b.Equal(b.Emit("Mod", {b.Mul(bins, 2), b.Max(b.Length(signal, axis), 1)}), 0);
    is_zero = b.And(is_zero, b.Unsqueeze(is_mirrored, Indices(1, spectrum->rank() - axis)));
  }
  return b.Where(is_zero, 0, spectrum);
}

// Only the last of the axes is halved.
Value* SpectrumOfReal(Builder& b, Value* x, const std::vector<int64_t>& axes, bool forward, bool onesided,
                      double power) {
  Value* z = Dft(b, b.Unsqueeze(x, {-1}), axes.back(), onesided);
  for (const int64_t axis : std::span(axes).first(axes.size() - 1)) z = Dft(b, z, axis);
  return WithRealCorners(b, Scaled(b, Directed(b, z, forward), x, axes, power), x, axes);
}

Values RealToComplex(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return SpectrumOfReal(b, x, SignalAxes(op, x->rank()), op.Bool("forward"), op.Bool("onesided"),
                        NormalizingPower(op));
}

Values ComplexToComplex(const Op& op, Builder& b) {
  Value* z = Directed(b, op.Input("x"), op.Bool("forward"));
  const std::vector<int64_t> axes = SignalAxes(op, z->rank() - 1);
  for (const int64_t axis : axes) z = Dft(b, z, axis);
  return Scaled(b, Directed(b, z, op.Bool("forward")), z, axes, NormalizingPower(op));
}

// Restores the half of a spectrum that is the mirror image of `half`.
Value* Mirrored(Builder& b, Value* half, int64_t axis, Value* length) {
  Value* bins = b.Iota(length);
  Value* images = b.Sub(length, bins);
  Value* is_image = b.Less(images, bins);
  Value* whole = b.Gather(half, b.Where(is_image, images, bins), axis);
  Value* signs =
      b.Where(b.Unsqueeze(is_image, Indices(1, half->rank() - axis)), b.Reals({1, -1}, half->dtype()), 1);
  return b.Mul(whole, signs);
}

Values ComplexToReal(const Op& op, Builder& b) {
  Value* z = Directed(b, op.Input("x"), op.Bool("forward"));
  const std::vector<int64_t> axes = SignalAxes(op, z->rank() - 1);
  for (const int64_t axis : std::span(axes).first(axes.size() - 1)) z = Dft(b, z, axis);
  const int64_t given = op.Int("last_dim_size");
  if (given < 0) throw MalformedGraph("last_dim_size is negative");
  Value* length = given > 0 ? b.Ints({given}) : b.Mul(b.Sub(b.Length(z, axes.back()), 1), 2);
  z = Dft(b, Mirrored(b, z, axes.back(), length), axes.back());
  return Scaled(b, b.Gather(z, b.Int(0), -1), z, axes, NormalizingPower(op));
}

Values ShortTimeTransform(const Op& op, Builder& b) {
  Value* frames = Frames(b, op.Input("x"), op.Int("n_fft"), op.Int("hop_length"));
  frames = b.Mul(frames, b.Unsqueeze(op.Input("window"), {1}));
  return SpectrumOfReal(b, frames, {frames->Axis(-2)}, true, op.Bool("onesided"),
                        op.Bool("normalized") ? -0.5 : 0);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"complex.fft_c2c", ComplexToComplex},
    {"complex.fft_c2r", ComplexToReal},
    {"complex.fft_r2c", RealToComplex},
    {"complex.stft", ShortTimeTransform},
});

}  // namespace

Lowerings FourierLowerings() { return kLowerings; }

}  // namespace p2o
