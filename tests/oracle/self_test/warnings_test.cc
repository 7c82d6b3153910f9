#include "tests/oracle/warnings.h"

#include <gtest/gtest.h>

namespace p2o::oracle {
namespace {

TEST(Warnings, OnlyFourExcuseAnything) {
  const std::vector<std::string> reasons = {"OPSET_RAISED", "RANK_ASSUMED"};
  EXPECT_EQ(ExcusesAmong(reasons), Excuses{"RANK_ASSUMED"});
}

TEST(Warnings, MustBeBothDeclaredAndGiven) {
  const Recording declares{.warns = {"RANK_ASSUMED"}};
  EXPECT_NO_THROW(CheckDeclared(declares, {"RANK_ASSUMED"}));
  EXPECT_THROW(CheckDeclared(declares, {}), Mismatch);
  EXPECT_THROW(CheckDeclared({}, {"RANK_ASSUMED"}), Mismatch);
}

TEST(Warnings, Float32sToleranceNeedsTheWarning) {
  const Recording narrowed{.precision = &TypeNamed("float32")};
  EXPECT_THROW(CheckDeclared(narrowed, {}), Mismatch);
  EXPECT_EQ(AllowanceOf(narrowed, {}).precision, nullptr);
  EXPECT_EQ(AllowanceOf(narrowed, {"PRECISION_REDUCED"}).precision, narrowed.precision);
}

}  // namespace
}  // namespace p2o::oracle
