#pragma once

#include <string>
#include <string_view>

#include "p2o/v1/conversion.pb.h"
#include "tests/server/service/harness/temp_folder.h"

namespace p2o::test {

// The example model: inference.json and inference.pdiparams.
Files TinyCnn();
// The same network from tests/data, as "pdmodel", "fluid" or "fluid-combined".
Files TinyCnn(std::string_view format);
std::string TinyCnnCheckpoint();
// max(x + w0, w1, ...), where each weight has this many floats. Its files are named as TinyCnn's are.
Files AddModel(int floats, int weights = 1);
// A chain of operators that no converter has, called unheard_of_0 and so on. It has no weights.
Files UnsupportedModel(int operators);

// What the engine makes of the files in this process.
std::string EngineBytes(const Files& files, const v1::ConvertOptions& options = {});

}  // namespace p2o::test
