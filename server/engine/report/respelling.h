#pragma once

#include <functional>
#include <string>

#include "engine/base/mention.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

using Spell = std::function<std::string(const TextPiece& mention)>;

// Puts other words where the problem names options, and moves the places to match, so that the result can be
// respelled in turn. The problem may come from anywhere: the text stays as it is from a faulty place on.
void Respell(v1::Problem& problem, const Spell& spell);

}  // namespace p2o
