#include "engine/graph/lazy_floats.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/checked_math.h"
#include "engine/base/derived_source.h"
#include "engine/graph/scaling_kernels.h"

namespace p2o {
namespace {

constexpr int64_t kWidth = sizeof(float);
constexpr int64_t kPieceElements = 1 << 14;  // Stays in the processor's cache.
constexpr int kDeepestSum = 16;

void ReadFloats(const ByteSource& source, int64_t first, std::span<float> out) {
  source.Read(first * kWidth, std::as_writable_bytes(out));
}

// The number of elements between one index on `axis` and the next.
int64_t StrideOf(const Tensor& tensor, int64_t axis) {
  return CheckedProduct(std::span(tensor.shape()).subspan(axis + 1));
}

class Floats : public DerivedSource {
 public:
  Floats(int64_t count, int deepest) : DerivedSource(deepest), count_(count) {}

  int64_t size() const final { return count_ * kWidth; }

 private:
  virtual void Compute(int64_t first, std::span<float> out) const = 0;

  void ReadInRange(int64_t offset, std::span<std::byte> out) const final {
    std::vector<float> piece;
    while (!out.empty()) {
      const int64_t skipped = offset % kWidth;
      piece.resize(std::min(kPieceElements, (skipped + std::ssize(out) + kWidth - 1) / kWidth));
      Compute(offset / kWidth, piece);
      const auto bytes = std::as_bytes(std::span(piece)).subspan(skipped);
      const size_t count = std::min(bytes.size(), out.size());
      std::memcpy(out.data(), bytes.data(), count);
      offset += static_cast<int64_t>(count);
      out = out.subspan(count);
    }
  }

  int64_t count_;
};

class Scaled final : public Floats {
 public:
  // Each list of factors is cycled through, a step for every so many elements.
  using Factors = std::map<std::pair<int64_t /*stride*/, size_t /*count*/>, std::vector<float>>;

  Scaled(SharedBytes source, Factors factors)
      : Floats(source->size() / kWidth, DepthOf(*source)),
        source_(std::move(source)),
        factors_(std::move(factors)) {}

  const SharedBytes& source() const { return source_; }
  const Factors& factors() const { return factors_; }

 private:
  void Compute(int64_t first, std::span<float> out) const override {
    ReadFloats(*source_, first, out);
    for (const auto& [key, factors] : factors_) {
      const int64_t stride = key.first;
      size_t index = first / stride % factors.size();
      size_t run = stride - first % stride;
      for (std::span<float> rest = out; !rest.empty(); run = stride) {
        if (stride == 1) {
          run = std::min(factors.size() - index, rest.size());
          Multiply(rest.first(run), std::span(factors).subspan(index, run));
          index = 0;
        } else {
          run = std::min(run, rest.size());
          Multiply(rest.first(run), factors[index]);
          index = index + 1 == factors.size() ? 0 : index + 1;
        }
        rest = rest.subspan(run);
      }
    }
  }

  SharedBytes source_;
  Factors factors_;
};

class FilterSum final : public Floats {
 public:
  FilterSum(Tensor large, Tensor small, std::vector<int64_t> offsets, int deepest)
      : Floats(large.size(), deepest),
        large_(std::move(large)),
        small_(std::move(small)),
        offsets_(std::move(offsets)) {}

 private:
  // Where an element of a small kernel lies in a large one.
  int64_t Place(int64_t index) const {
    int64_t place = 0;
    int64_t stride = 1;
    for (auto axis = std::ssize(offsets_) + 1; axis >= 2; --axis) {
      place += (index % small_.shape()[axis] + offsets_[axis - 2]) * stride;
      index /= small_.shape()[axis];
      stride *= large_.shape()[axis];
    }
    return place;
  }

  void Compute(int64_t first, std::span<float> out) const override {
    ReadFloats(*large_.bytes(), first, out);
    const int64_t large_area = StrideOf(large_, 1);
    const int64_t small_area = StrideOf(small_, 1);
    const int64_t first_kernel = first / large_area;
    const int64_t kernels = (first + std::ssize(out) - 1) / large_area - first_kernel + 1;
    std::vector<float> terms(kernels * small_area);
    ReadFloats(*small_.bytes(), first_kernel * small_area, terms);
    for (int64_t index = 0; index < small_area; ++index) {
      int64_t at = first_kernel * large_area + Place(index) - first;
      for (int64_t kernel = 0; kernel < kernels; ++kernel, at += large_area) {
        if (at >= 0 && at < std::ssize(out)) out[at] += terms[kernel * small_area + index];
      }
    }
  }

  Tensor large_;
  Tensor small_;
  std::vector<int64_t> offsets_;
};

class Diagonal final : public Floats {
 public:
  Diagonal(std::span<const double> factors, int64_t width)
      : Floats(std::ssize(factors) * width, 0), factors_(factors.begin(), factors.end()), width_(width) {}

 private:
  void Compute(int64_t first, std::span<float> out) const override {
    for (float& element : out) {
      const int64_t row = first / width_;
      element = first++ % width_ == row % width_ ? factors_[row] : 0;
    }
  }

  std::vector<float> factors_;
  int64_t width_;
};

}  // namespace

Tensor LazyScaled(const Tensor& tensor, int64_t axis, std::span<const double> factors) {
  if (tensor.size() == 0 || std::ranges::all_of(factors, [](double factor) { return factor == 1; }))
    return tensor;
  if (std::ranges::count(factors, factors.front()) == std::ssize(factors)) factors = factors.first(1);
  // Scalings merge, so that a long chain of them costs no more to read than one.
  const auto* earlier = dynamic_cast<const Scaled*>(tensor.bytes().get());
  Scaled::Factors all = earlier ? earlier->factors() : Scaled::Factors();
  const int64_t stride = factors.size() == 1 ? tensor.size() : StrideOf(tensor, axis);
  std::vector<float>& list = all.try_emplace({stride, factors.size()}, factors.size(), 1).first->second;
  for (size_t i = 0; i < list.size(); ++i) list[i] = static_cast<float>(list[i] * factors[i]);
  return {tensor.dtype(), tensor.shape(),
          std::make_shared<Scaled>(earlier ? earlier->source() : tensor.bytes(), std::move(all))};
}

std::optional<Tensor> LazyFilterSum(const Tensor& large, const Tensor& small,
                                    const std::vector<int64_t>& offsets) {
  const int deepest = std::max(DepthOf(*large.bytes()), DepthOf(*small.bytes()));
  if (deepest >= kDeepestSum || StrideOf(small, 1) > kPieceElements) return std::nullopt;
  return Tensor(large.dtype(), large.shape(), std::make_shared<FilterSum>(large, small, offsets, deepest));
}

Tensor LazyDiagonalFilter(std::span<const double> factors, int64_t groups, int64_t rank) {
  std::vector<int64_t> shape = {std::ssize(factors), std::ssize(factors) / groups};
  shape.resize(rank, 1);
  return {DType::kFloat32, shape, std::make_shared<Diagonal>(factors, shape[1])};
}

std::vector<double> ResponseToConstants(const Tensor& filter, int64_t groups, std::span<const double> levels,
                                        const std::stop_token& stop) {
  const int64_t outputs = filter.shape()[0];
  const int64_t inputs = filter.shape()[1];
  const int64_t area = StrideOf(filter, 1);
  std::vector<double> sums(outputs);
  const int64_t row = inputs * area;
  const int64_t rows_at_once = std::max<int64_t>(kPieceElements / std::max<int64_t>(row, 1), 1);
  std::vector<float> rows;
  for (int64_t output = 0; output < outputs; ++output) {
    if (output % rows_at_once == 0) {
      ThrowIfCancelled(stop);
      rows.resize(std::min(rows_at_once, outputs - output) * row);
      ReadFloats(*filter.bytes(), output * row, rows);
    }
    const float* weights = rows.data() + output % rows_at_once * row;
    const double* level = &levels[output / (outputs / groups) * inputs];
    if (area == 1) {
      sums[output] = std::transform_reduce(level, level + inputs, weights, 0.0);
      continue;
    }
    for (int64_t input = 0; input < inputs; ++input, weights += area)
      sums[output] += level[input] * std::accumulate(weights, weights + area, 0.0);
  }
  return sums;
}

}  // namespace p2o
