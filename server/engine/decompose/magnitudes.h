#pragma once

// What a short look at the graph shows of how large an integer can be.

#include "engine/graph/graph.h"

namespace p2o {

bool IsAmong(const Node& node, std::initializer_list<std::string_view> ops);

// Of an integer about which nothing is known.
inline constexpr double kUnknownMagnitude = 0x1p31;

// No element's magnitude passes this, if lengths are moderate and unknown integers fit int32.
double Magnitude(const Value* x);

// Whether `x` holds integers that float32 may round, or their quotient.
bool MayBeLarge(const Value* x);

}  // namespace p2o
