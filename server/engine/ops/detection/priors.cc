#include <cmath>

#include "engine/ops/detection/families.h"
#include "engine/ops/detection/geometry.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr size_t kMostPriors = 1 << 12;

// Four numbers for each of the boxes that every cell has.
class PerPrior {
 public:
  void Add(std::initializer_list<double> four) {
    if (numbers_.size() >= 4 * kMostPriors)
      throw Unsupported(Format("a cell has more than {} boxes", kMostPriors));
    numbers_.append_range(four);
  }
  // The corners of a box around 0.
  void AddCentred(double width, double height) { Add({-width / 2, -height / 2, width / 2, height / 2}); }

  Value* ToValue(Builder& b, DType dtype) const {
    if (numbers_.empty()) throw MalformedGraph("a cell has no boxes");
    return b.Reshape(b.Reals(numbers_, dtype), {-1, 4});
  }

 private:
  std::vector<double> numbers_;
};

// Puts [priors, 4] corners around [H, W, 2] centres.
Value* AroundEach(Builder& b, Value* centres, Value* corners) {
  return b.Add(b.Unsqueeze(ForBothCorners(b, centres), {2}), corners);
}

Values WithVariances(const Op& op, Builder& b, Value* boxes) {
  return {boxes, b.Expand(op.Vector("variances", boxes->dtype()), b.ShapeOf(boxes))};
}

// The distance between cells, in the image's pixels.
Value* Steps(const Op& op, Builder& b) {
  const DType dtype = op.Input("input")->dtype();
  const std::vector steps = {op.Float("step_w"), op.Float("step_h")};
  if (steps[0] != 0 && steps[1] != 0) return b.Reals(steps, dtype);
  Value* image = MapSize(b, op.Input("image"), dtype);
  return b.Div(image, MapSize(b, op.Input("input"), dtype));
}

// The boxes of all cells, as fractions of the image.
Value* Fractions(const Op& op, Builder& b, Value* steps, Value* corners) {
  Value* centres =
      b.Mul(b.Add(CellPositions(b, op.Input("input"), steps->dtype()), op.Float("offset")), steps);
  Value* boxes = AroundEach(b, centres, corners);
  boxes = b.Div(boxes, ForBothCorners(b, MapSize(b, op.Input("image"), steps->dtype())));
  return op.Bool("clip") ? b.Clip(boxes, 0, 1) : boxes;
}

// The aspect ratios but 1, each once.
std::vector<double> OtherRatios(const Op& op) {
  const bool flips = op.Bool("flip");
  std::vector<double> ratios = {1};
  for (const double ratio : op.Floats("aspect_ratios")) {
    if (ratios.size() > kMostPriors) break;
    if (std::ranges::any_of(ratios, [&](double known) { return std::abs(known - ratio) < 1e-6; })) continue;
    ratios.push_back(ratio);
    if (flips) ratios.push_back(1 / ratio);
  }
  return {ratios.begin() + 1, ratios.end()};
}

Values PriorBox(const Op& op, Builder& b) {
  const std::vector<double> sizes = op.Floats("min_sizes");
  const std::vector<double> max_sizes = op.Floats("max_sizes");
  const std::vector<double> ratios = OtherRatios(op);
  const bool squares_come_first = op.Bool("min_max_aspect_ratios_order");
  PerPrior corners;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto add_large_square = [&] {
      if (max_sizes.empty()) return;
      const double side = std::sqrt(sizes[i] * max_sizes.at(i));
      corners.AddCentred(side, side);
    };
    corners.AddCentred(sizes[i], sizes[i]);
    if (squares_come_first) add_large_square();
    for (const double ratio : ratios)
      corners.AddCentred(sizes[i] * std::sqrt(ratio), sizes[i] / std::sqrt(ratio));
    if (!squares_come_first) add_large_square();
  }
  Value* steps = Steps(op, b);
  return WithVariances(op, b, Fractions(op, b, steps, corners.ToValue(b, steps->dtype())));
}

// A box of density d is repeated d by d times within its cell, a whole number of pixels apart.
Values DensityPriorBox(const Op& op, Builder& b) {
  const std::vector<double> sizes = op.Floats("fixed_sizes");
  const std::vector<double> ratios = op.Floats("fixed_ratios");
  const std::vector<double> given_densities = op.Floats("densities");
  PerPrior corners;
  PerPrior densities;
  PerPrior positions;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const double density = given_densities.at(i);
    if (!(density >= 1)) throw MalformedGraph("a density is not positive");
    for (const double ratio : ratios) {
      for (int copy = 0; copy < density * density; ++copy) {
        const double column = std::fmod(copy, density) + 0.5;
        const double row = std::floor(copy / density) + 0.5;
        corners.AddCentred(sizes[i] * std::sqrt(ratio), sizes[i] / std::sqrt(ratio));
        densities.Add({density, density, density, density});
        positions.Add({column, row, column, row});
      }
    }
  }
  Value* steps = Steps(op, b);
  const DType dtype = steps->dtype();
  Value* cell = b.Emit("Floor", {b.Reduce("ReduceMean", steps, {0}, true)});
  Value* pitch = b.Emit("Floor", {b.Div(cell, densities.ToValue(b, dtype))});
  Value* shifts = b.Mul(pitch, positions.ToValue(b, dtype));
  shifts = b.Sub(shifts, b.Mul(cell, 0.5));
  const auto [low, high] = CornersOf(b, Fractions(op, b, steps, b.Add(shifts, corners.ToValue(b, dtype))));
  Value* boxes = b.Concat({b.Max(low, 0), b.Min(high, 1)}, -1);
  return WithVariances(op, b, op.Bool("flatten_to_2d") ? AsMatrix(b, boxes, 3) : boxes);
}

Values AnchorGenerator(const Op& op, Builder& b) {
  Value* map = op.Input("input");
  const std::vector<double> stride = op.Floats("stride");
  const std::vector<double> sizes = op.Floats("anchor_sizes");
  PerPrior corners;
  for (const double ratio : op.Floats("aspect_ratios")) {
    // The rounding to float decides which way a half goes.
    const double width = std::round(std::sqrt(static_cast<float>(stride.at(0) * stride.at(1) / ratio)));
    const double height = std::round(static_cast<float>(width * ratio));
    for (const double size : sizes)
      corners.AddCentred(size / stride[0] * width - 1, size / stride[1] * height - 1);
  }
  Value* steps = b.Reals(stride, map->dtype());
  Value* first = b.Mul(b.Sub(steps, 1), op.Float("offset"));
  Value* centres = b.Add(b.Mul(CellPositions(b, map, map->dtype()), steps), first);
  return WithVariances(op, b, AroundEach(b, centres, corners.ToValue(b, map->dtype())));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"anchor_generator", AnchorGenerator},
    {"legacy.density_prior_box", DensityPriorBox},
    {"prior_box", PriorBox},
});

}  // namespace

Lowerings PriorLowerings() { return kLowerings; }

}  // namespace p2o
