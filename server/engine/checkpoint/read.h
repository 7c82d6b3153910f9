#pragma once

#include <stop_token>

#include "engine/base/limits.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/locate.h"

namespace p2o::checkpoint {

// Reads names, types and shapes, but no elements. The names are unique, and optimizer state is marked.
Checkpoint Read(const FileSet& files, const Location& location, const Limits& limits,
                const std::stop_token& stop);

// Reads every tensor for which the checkpoint has a checksum, and throws at the first that fails.
void VerifyChecksums(const Checkpoint& checkpoint, const std::stop_token& stop);

}  // namespace p2o::checkpoint
