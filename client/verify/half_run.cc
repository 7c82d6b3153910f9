#include "verify/half_run.h"

#include <algorithm>
#include <unordered_set>

#include "engine/precision/half/float16.h"

namespace p2o::verify {
namespace {

std::vector<double> Sample(std::span<const float> numbers) {
  constexpr size_t kMostSamples = 4096;
  const size_t stride = (numbers.size() / kMostSamples + 1) | 1;  // Odd, so as not to follow one column.
  std::vector<double> sample;
  for (size_t i = 0; i < numbers.size(); i += stride) sample.push_back(numbers[i]);
  return sample;
}

}  // namespace

void HalfRun::Start(Mode mode) {
  mode_ = mode;
  for (Seen& seen : seen_) (mode == Mode::kExact ? seen.exact : seen.rounded).clear();
}

void HalfRun::Filter(int64_t index, std::span<float> numbers) {
  Seen& seen = seen_[index];
  if (probes_.probes[index].is_weight) {
    if (mode_ != Mode::kExact)
      std::ranges::transform(numbers, numbers.begin(),
                             [](float x) { return RoundedToHalf(ClampedToHalf(x)); });
    return;
  }
  if (mode_ != Mode::kExact) {
    const bool spares = mode_ == Mode::kSpareOverflows;
    float peak = seen.peak;
    for (float& x : numbers) {
      if (std::abs(x) > peak && std::isfinite(x)) peak = std::abs(x);
      if (!spares || !OverflowsHalf(x)) x = RoundedToHalf(x);
    }
    seen.peak = peak;
  }
  std::vector<double>& sample = mode_ == Mode::kExact ? seen.exact : seen.rounded;
  if (sample.empty()) sample = Sample(numbers);
}

std::optional<HalfRun::Overflowed> HalfRun::FirstOverflow() const {
  const auto first = std::ranges::find_if(seen_, OverflowsHalf, &Seen::peak);
  if (first == seen_.end()) return std::nullopt;
  return Overflowed{&probes_.probes[first - seen_.begin()], first->peak};
}

std::vector<std::string> HalfRun::NodesAtRisk() const {
  // Half the range is left for inputs that were not recorded.
  const auto is_at_risk = [&](size_t probe) { return seen_[probe].peak > kLargestHalf / 2; };
  std::vector<std::string> names;
  std::unordered_set<std::string_view> listed;
  for (const HalfNode& node : probes_.nodes) {
    if (std::ranges::any_of(node.probes, is_at_risk) && listed.insert(node.name).second)
      names.push_back(node.name);
  }
  return names;
}

bool HalfRun::OutputOverflows() const {
  for (size_t i = 0; i < seen_.size(); ++i) {
    if (probes_.probes[i].is_interface && OverflowsHalf(seen_[i].peak)) return true;
  }
  return false;
}

std::optional<HalfRun::Drifted> HalfRun::FirstDrift(double tolerance) const {
  for (size_t i = 0; i < seen_.size(); ++i) {
    if (seen_[i].rounded.size() != seen_[i].exact.size()) continue;
    const Difference difference = CompareReals(seen_[i].rounded, seen_[i].exact);
    if (difference.error > tolerance) return Drifted{&probes_.probes[i], difference};
  }
  return std::nullopt;
}

}  // namespace p2o::verify
