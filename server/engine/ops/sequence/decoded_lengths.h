#pragma once

// CTC decoding gives the tokens of all sequences in one column, and only its LoD tells where each ends. ONNX
// has no LoD, so each such output gets a companion, NAME_lengths, after the model's own outputs.

#include <span>
#include <string>
#include <vector>

#include "engine/graph/model.h"
#include "engine/paddle/program.h"

namespace p2o {

// Returns the names of the outputs that it added.
std::vector<std::string> ExposeDecodedLengths(paddle::Program& program);

// Takes out those that describe a single sequence, which only the lowered shapes show.
void DropLoneLengths(Model& model, std::span<const std::string> names);

}  // namespace p2o
