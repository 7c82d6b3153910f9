#pragma once

// Chooses a checkpoint's tensors and their names. An edit that would change nothing is refused as a mistake.

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// As a shell does it, but `*` also matches slashes. A name always matches itself.
bool Matches(const std::string& glob, const std::string& name);

// The error for a glob or a name that matches none of `names`. `missing` completes "no tensor ...".
Error NoSuchTensor(std::string_view missing, std::string_view typed, std::span<const std::string> names);

void DropOptimizerState(Checkpoint& checkpoint);

// A glob, like an old name, may give a tensor's present name or the one that it was read under.
void KeepOnly(std::span<const std::string> globs, Checkpoint& checkpoint);
void StripPrefix(std::string_view prefix, Checkpoint& checkpoint);
void RenameAll(std::span<const std::pair<std::string, std::string>> renames, Checkpoint& checkpoint);

void RequireDistinctNames(std::span<const Entry> entries);

}  // namespace p2o::checkpoint
