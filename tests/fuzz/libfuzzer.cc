// libFuzzer's entry points. P2O_FUZZ_TARGET names the target; `./dev fuzz` sets it.

#include <algorithm>
#include <cstdlib>

#include "tests/fuzz/targets.h"

namespace {

const p2o::fuzz::Target& ChosenTarget() {
  static const char* const kName = std::getenv("P2O_FUZZ_TARGET");
  static const p2o::fuzz::Target& target = p2o::fuzz::TargetNamed(kName ? kName : "pipeline");
  return target;
}

std::string_view AsText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Returns 0, which tells libFuzzer to try again, if the mutant does not fit.
size_t Mutate(std::string_view input, std::string_view donor, uint8_t* out, size_t room, unsigned seed) {
  if (!ChosenTarget().mutate) return 0;
  p2o::fuzz::Random random(seed);
  const std::string mutant = ChosenTarget().mutate(input, donor, random);
  if (mutant.size() > room) return 0;
  std::ranges::copy(mutant, out);
  return mutant.size();
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ChosenTarget().run(AsText(data, size));
  return 0;
}

// Most changes of bytes stop in a parser, so the pipeline gets few.
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  const bool changes_bytes =
      !ChosenTarget().mutate || seed % (ChosenTarget().name == "pipeline" ? 8 : 2) == 0;
  if (changes_bytes) return LLVMFuzzerMutate(data, size, room);
  return Mutate(AsText(data, size), AsText(data, size), data, room, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* donor, size_t donor_size,
                                 uint8_t* out, size_t room, unsigned seed) {
  return Mutate(AsText(data, size), AsText(donor, donor_size), out, room, seed);
}
}
