#pragma once

// A folder with one weight record (paddle/weight_record.h) for each variable, whose name is its relative
// path.

#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "engine/base/file_set.h"
#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// `folder` is empty or ends with a slash, and each of `names` starts with it.
void ReadPaddleFolder(const FileSet& files, std::string_view folder, std::span<const std::string> names,
                      const std::stop_token& stop, Checkpoint& checkpoint);

// Throws, naming every tensor that cannot be a file of the folder.
void RequireFolderCanHold(std::span<const Entry> entries);

Pieces WriteVariable(const Entry& entry);

}  // namespace p2o::checkpoint
