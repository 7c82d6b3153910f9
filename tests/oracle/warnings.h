#pragma once

// The warnings that excuse a difference from Paddle. A case names those that it should get.

#include <set>
#include <span>
#include <string>

#include "tests/oracle/comparison.h"
#include "tests/oracle/recording.h"

namespace p2o::oracle {

using Excuses = std::set<std::string>;

// Those of a report's reasons that excuse something.
Excuses ExcusesAmong(std::span<const std::string> reasons);

Excuses DeclaredExcuses(const Recording& recording);

// What a conversion with these excuses may differ by.
Allowance AllowanceOf(const Recording& recording, const Excuses& given);

// Throws Mismatch unless the case's conversions, taken together, gave just what it declares.
void CheckDeclared(const Recording& recording, const Excuses& given);

}  // namespace p2o::oracle
