#pragma once

// Targets for the readers of checkpoints. What they read is written again in every format.

#include <string>
#include <string_view>

#include "tests/fuzz/mutation.h"

namespace p2o::fuzz {

// A pickle, a safetensors file or one Paddle variable.
std::string ReadCheckpointFile(std::string_view input);
// A pickle, as a checkpoint and as a .pdiparams.info.
std::string ReadPickle(std::string_view input);

// A TensorFlow index, beside shards of zeros.
std::string ReadBundle(std::string_view input);
// Changes the entries of an index with one block, and mends its checksums.
std::string MutateIndex(std::string_view input, std::string_view donor, Random& random);

std::string ReadBertConfig(std::string_view input);

}  // namespace p2o::fuzz
