#pragma once

// TensorFlow's V2 checkpoint, or tensor bundle. PREFIX.index is a sorted table from each tensor's name to a
// BundleEntryProto, and from the empty key to a BundleHeaderProto. The elements lie raw in the files
// PREFIX.data-00000-of-0000N.

#include <stop_token>
#include <string>
#include <string_view>

#include "engine/base/file_set.h"
#include "engine/base/limits.h"
#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// It checks the index, and lists the tensors' checksums for later.
void ReadTensorFlow(const FileSet& files, const std::string& index, const Limits& limits,
                    const std::stop_token& stop, Checkpoint& checkpoint);

}  // namespace p2o::checkpoint
