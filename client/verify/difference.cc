#include "verify/difference.h"

#include <algorithm>
#include <cmath>

#include "engine/base/error.h"
#include "engine/graph/type.h"

namespace p2o::verify {
namespace {

// The unit in which a difference from one of some numbers is measured. It grows with the distance from their
// mean, so that a few outliers are held to their own size, and never falls below a hundredth of the number.
class Spread {
 public:
  explicit Spread(std::span<const double> numbers) {
    double count = 0;
    double squares = 0;
    for (const double x : numbers) {  // Welford's method.
      if (!std::isfinite(x)) continue;
      const double step = x - mean_;
      mean_ += step / ++count;
      squares += step * (x - mean_);
    }
    deviation_ = std::sqrt(squares / std::max(count, 1.0));
  }

  double UnitAt(double x) const {
    if (deviation_ == 0) return x == 0 ? 1 : std::abs(x);
    return deviation_ + std::abs(x - mean_) + 0.01 * std::abs(x);
  }

 private:
  double mean_ = 0;
  double deviation_ = 0;
};

template <typename T>
std::vector<T> Sampled(std::vector<T> all, int64_t stride) {
  size_t count = 0;
  for (size_t i = 0; i < all.size(); i += stride) all[count++] = all[i];
  all.resize(count);
  return all;
}

Difference CompareIntegers(std::span<const int64_t> actual, std::span<const int64_t> expected) {
  Difference difference{0, 0};
  int64_t count = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    count += actual[i] != expected[i];
    const double distance = std::abs(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
    difference.largest = std::max(difference.largest, distance);
  }
  if (count == 0) return difference;
  difference.error = static_cast<double>(count) / static_cast<double>(actual.size());
  difference.detail = Format("{} of {} values differ", count, actual.size());
  return difference;
}

// Paddle's versions disagree on whether a scalar has an axis.
bool IsScalar(const std::vector<int64_t>& shape) { return shape.empty() || shape == std::vector<int64_t>{1}; }

std::vector<double> Column(const std::vector<double>& table, size_t columns, size_t column) {
  std::vector<double> numbers;
  for (size_t i = column; i < table.size(); i += columns) numbers.push_back(table[i]);
  return numbers;
}

}  // namespace

Difference CompareReals(std::span<const double> actual, std::span<const double> expected) {
  const Spread spread(expected);
  Difference difference{0, 0};
  int64_t specials = 0;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) continue;
    const double distance = std::abs(actual[i] - expected[i]);
    specials += !std::isfinite(distance);
    difference.largest = std::max(difference.largest, distance);
    difference.error = std::max(difference.error, distance / spread.UnitAt(expected[i]));
  }
  if (specials == 0) return difference;
  return {.detail = Format("{} of {} values are NaN or infinite on one side only", specials, actual.size())};
}

Difference Compare(const Tensor& actual, const Expected& expected) {
  if (actual.shape() != expected.shape && !(IsScalar(actual.shape()) && IsScalar(expected.shape)))
    return {.detail = Format("its shape is {}, not {}", ToString(actual.shape()), ToString(expected.shape))};
  const int64_t sampled = actual.size() == 0 ? 0 : (actual.size() - 1) / expected.stride + 1;
  if (sampled != expected.values.size())
    return {.detail = Format("the recording has {} of its values, not {}", expected.values.size(), sampled)};
  if (IsFloat(actual.dtype()) != IsFloat(expected.values.dtype()))
    return {.detail = Format("its type is {}, not {}", Name(actual.dtype()), Name(expected.values.dtype()))};
  if (IsFloat(actual.dtype()))
    return CompareReals(Sampled(actual.Reals(), expected.stride), expected.values.Reals());
  return CompareIntegers(Sampled(actual.Ints(), expected.stride), expected.values.Ints());
}

bool IsDetectionTable(const Tensor& actual, const Expected& expected) {
  constexpr int64_t kMostRows = 10'000;  // Pairing is quadratic.
  const auto is_table = [&](const Tensor& tensor) {
    const std::vector<int64_t>& shape = tensor.shape();
    return IsFloat(tensor.dtype()) && shape.size() == 2 && shape[0] <= kMostRows && shape[1] >= 6 &&
           shape[1] <= 8;
  };
  if (!is_table(actual) || !is_table(expected.values) || actual.shape()[1] != expected.values.shape()[1])
    return false;
  const std::vector<double> classes = Column(expected.values.Reals(), actual.shape()[1], 0);
  return std::ranges::all_of(classes, [](double x) { return x == std::floor(x); });
}

Difference CompareRows(const Tensor& actual, const Tensor& expected, double tolerance) {
  const size_t columns = actual.shape()[1];
  const std::vector<double> ours = actual.Reals();
  const std::vector<double> theirs = expected.Reals();
  std::vector<Spread> spreads;
  spreads.reserve(columns);
  for (size_t column = 0; column < columns; ++column) spreads.emplace_back(Column(theirs, columns, column));
  const auto compare = [&](const double* our_row, const double* their_row) {
    Difference difference{0, 0};
    for (size_t column = 0; column < columns; ++column) {
      const double distance = std::abs(our_row[column] - their_row[column]);
      if (!std::isfinite(distance) || (column == 0 && distance != 0)) return Difference();
      difference.largest = std::max(difference.largest, distance);
      difference.error = std::max(difference.error, distance / spreads[column].UnitAt(their_row[column]));
    }
    return difference;
  };

  std::vector<const double*> unpaired;
  for (size_t start = 0; start < ours.size(); start += columns) unpaired.push_back(&ours[start]);
  Difference worst{0, 0};
  int64_t pairs = 0;
  for (size_t start = 0; start < theirs.size() && !unpaired.empty(); start += columns) {
    const auto nearest = std::ranges::min_element(
        unpaired, {}, [&](const double* row) { return compare(row, &theirs[start]).error; });
    const Difference difference = compare(*nearest, &theirs[start]);
    if (difference.error > tolerance) continue;
    worst = {std::max(worst.error, difference.error), std::max(worst.largest, difference.largest)};
    unpaired.erase(nearest);
    ++pairs;
  }
  const int64_t rows = std::max({actual.shape()[0], expected.shape()[0], int64_t{1}});
  worst.error = std::max(worst.error, static_cast<double>(rows - pairs) / static_cast<double>(rows));
  worst.detail =
      Format("{} of {} recorded rows are among its {}", pairs, expected.shape()[0], actual.shape()[0]);
  return worst;
}

}  // namespace p2o::verify
