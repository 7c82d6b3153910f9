#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace p2o::fuzz {

// The same seed gives the same draws with any standard library, which its distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  size_t Below(size_t end) { return engine_() % end; }
  bool OneIn(size_t count) { return Below(count) == 0; }
  const auto& Pick(const auto& items) { return items[Below(std::size(items))]; }

 private:
  std::mt19937_64 engine_;
};

// Values at which sizes, axes and indices go wrong.
int64_t AwkwardInt(Random& random);

// Flips, overwrites, cuts or repeats bytes, as a bad disk or a broken download might.
std::string MutateBytes(std::string_view input, Random& random);

// Changes, drops, repeats or swaps parts of a graph of either format. One that does not parse loses bytes.
std::string MutateGraph(std::string_view input, std::string_view donor, Random& random);

}  // namespace p2o::fuzz
