#pragma once

// An input is a graph file, which a line such as this may precede:
//
//   #convert 2 opset: 11 fp16: true
//
// It names the call, `convert` or `inspect`, then picks the values of the weights, then gives ConvertOptions
// in protobuf's text format. The weights are made to fit the graph, so a mutated shape reaches the lowerings.

#include <string>
#include <string_view>

#include "tests/fuzz/mutation.h"

namespace p2o::fuzz {

std::string RunPipeline(std::string_view bytes);
std::string MutatePipelineInput(std::string_view bytes, std::string_view donor, Random& random);

}  // namespace p2o::fuzz
