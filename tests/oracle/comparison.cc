#include "tests/oracle/comparison.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "engine/base/error.h"

namespace p2o::oracle {
namespace {

using Values = std::vector<long double>;

bool Agree(long double actual, long double expected, const ElementType& type) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= type.absolute + type.relative * std::abs(expected);
}

std::vector<int64_t> Position(int64_t index, std::vector<int64_t> shape) {
  for (int64_t& axis : shape | std::views::reverse) {
    const int64_t size = axis;
    axis = index % size;
    index /= size;
  }
  return shape;
}

std::string Excerpt(const Values& values, size_t start, const ElementType& type) {
  const int digits = type.relative == 0 ? 20 : type.bytes == 8 ? 14 : 7;
  std::string text;
  for (const long double value : values | std::views::drop(start) | std::views::take(8)) {
    text += Format(" {:.{}g}", value, digits);
  }
  return text;
}

void CompareValues(const Tensor& actual, const Tensor& expected, const ElementType& tolerance) {
  const Values ours = actual.Values();
  const Values paddles = expected.Values();
  std::vector<size_t> wrong;
  for (size_t i = 0; i < ours.size(); ++i) {
    if (!Agree(ours[i], paddles[i], tolerance)) wrong.push_back(i);
  }
  if (wrong.empty()) return;
  throw Mismatch(Format(
      "{} of {} values differ in {} {}; from {} on:\n  Paddle:{}\n  ONNX:  {}", wrong.size(), ours.size(),
      expected.type->name, ToString(expected.shape), ToString(Position(wrong.front(), expected.shape)),
      Excerpt(paddles, wrong.front(), *expected.type), Excerpt(ours, wrong.front(), *expected.type)));
}

// The two-sample Kolmogorov-Smirnov test, at a level where a right conversion fails once in 10^8 runs.
// Values that agree within the tolerance count as one, or rounding would split a point mass.
void CompareDistributions(Values ours, Values paddles, const ElementType& tolerance) {
  const auto is_nan = [](long double value) { return std::isnan(value); };
  if (std::ranges::any_of(ours, is_nan) || std::ranges::any_of(paddles, is_nan)) {
    throw Mismatch("a random output holds NaN");
  }
  std::ranges::sort(ours);
  std::ranges::sort(paddles);
  const double limit = 3.1 * std::sqrt(2.0 * static_cast<double>(ours.size()));
  for (const Values* sample : {&ours, &paddles}) {
    for (const long double value : *sample) {
      const auto count_to = [&](const Values& sorted) {
        const auto is_reached = [&](long double each) {
          return each <= value || Agree(each, value, tolerance);
        };
        return std::ranges::partition_point(sorted, is_reached) - sorted.begin();
      };
      if (static_cast<double>(std::abs(count_to(ours) - count_to(paddles))) > limit) {
        throw Mismatch(Format("the distributions differ: of {} values, {} are at most {:.7g}; in Paddle, {}",
                              ours.size(), count_to(ours), value, count_to(paddles)));
      }
    }
  }
}

}  // namespace

void CompareOutput(const Tensor& actual, const Tensor& expected, const Allowance& allowance) {
  if (actual.type != expected.type || actual.shape != expected.shape) {
    throw Mismatch(Format("it is {} {}, but Paddle's is {} {}", actual.type->name, ToString(actual.shape),
                          expected.type->name, ToString(expected.shape)));
  }
  const ElementType* tolerance = expected.type;
  if (allowance.precision && tolerance->relative > 0 && allowance.precision->relative > tolerance->relative) {
    tolerance = allowance.precision;
  }
  if (allowance.random) {
    CompareDistributions(actual.Values(), expected.Values(), *tolerance);
  } else {
    CompareValues(actual, expected, *tolerance);
  }
}

}  // namespace p2o::oracle
