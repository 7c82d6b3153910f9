#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "verify/difference.h"
#include "verify/half_probes.h"

namespace p2o::verify {

// What the probes of a model do to the numbers that pass them, and what they have seen.
class HalfRun {
 public:
  enum class Mode : uint8_t {
    kRound,           // As float16 hardware does.
    kSpareOverflows,  // The same, but numbers that are too large go on as they are, to show how far they
                      // reach.
    kExact,           // No rounding.
  };

  struct Overflowed {
    const Probe* probe;
    float magnitude;
  };
  struct Drifted {
    const Probe* probe;
    Difference difference;
  };

  explicit HalfRun(HalfProbes probes) : probes_(std::move(probes)), seen_(probes_.probes.size()) {}

  const HalfProbes& probes() const { return probes_; }
  // Call it before each run of the model.
  void Start(Mode mode);
  void Filter(int64_t index, std::span<float> numbers);

  // The first in the graph's order, of all runs so far.
  std::optional<Overflowed> FirstOverflow() const;
  // The nodes that have met numbers near the end of float16's range, or past it.
  std::vector<std::string> NodesAtRisk() const;
  bool OutputOverflows() const;
  // The first tensor by which the latest rounded run and the latest exact one differ.
  std::optional<Drifted> FirstDrift(double tolerance) const;

 private:
  struct Seen {
    float peak = 0;  // The largest finite magnitude before rounding.
    // Some of the numbers, from the first pass of any loop.
    std::vector<double> rounded;
    std::vector<double> exact;
  };

  HalfProbes probes_;
  Mode mode_ = Mode::kRound;
  std::vector<Seen> seen_;
};

}  // namespace p2o::verify
