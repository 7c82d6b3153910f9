#pragma once

// The facts that tools/dev/ makes docs/operators.md from, as lines of tab-separated fields.

#include <string>

#include "tests/oracle/recording.h"

namespace p2o::oracle {

// "real NAME" and "complex NAME" for each lowering of a PIR operator, and "old NAME CANONICAL" for each
// supported operator of Paddle 1 and 2.
std::string SurveyRegistry();

// "operator NAME" for each that the model holds, and "opset N" for the lowest that it converts at. If that is
// not the lowest of all, or there is none, "problem REASON OPERATOR MESSAGE" says why.
std::string Survey(const Recording& recording);

}  // namespace p2o::oracle
