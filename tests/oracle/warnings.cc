#include "tests/oracle/warnings.h"

#include <algorithm>
#include <array>

namespace p2o::oracle {
namespace {

constexpr const char* kPrecisionReduced = "PRECISION_REDUCED";
constexpr auto kExcuses = std::to_array<std::string_view>(
    {kPrecisionReduced, "RANK_ASSUMED", "LOOP_RANK_RAISED", "OUTPUT_RANK_VARIES"});

bool AsksForFloat32(const Recording& recording) { return recording.precision == &TypeNamed("float32"); }

}  // namespace

Excuses ExcusesAmong(std::span<const std::string> reasons) {
  Excuses excuses;
  for (const std::string& reason : reasons) {
    if (std::ranges::contains(kExcuses, reason)) excuses.insert(reason);
  }
  return excuses;
}

Excuses DeclaredExcuses(const Recording& recording) {
  Excuses declared = recording.warns;
  if (AsksForFloat32(recording)) declared.insert(kPrecisionReduced);
  return declared;
}

Allowance AllowanceOf(const Recording& recording, const Excuses& given) {
  // A narrower type than float32 is that of the model or of the options, and so needs no warning.
  if (recording.precision && !AsksForFloat32(recording)) return {recording.random, recording.precision};
  const bool is_rounded = recording.paddle_rounds || given.contains(kPrecisionReduced);
  return {recording.random, is_rounded ? &TypeNamed("float32") : nullptr};
}

void CheckDeclared(const Recording& recording, const Excuses& given) {
  const Excuses declared = DeclaredExcuses(recording);
  for (const std::string& reason : given) {
    if (!declared.contains(reason)) throw Mismatch("the case does not declare the warning " + reason);
  }
  for (const std::string& reason : declared) {
    if (!given.contains(reason)) throw Mismatch("no conversion gave the warning " + reason);
  }
}

}  // namespace p2o::oracle
