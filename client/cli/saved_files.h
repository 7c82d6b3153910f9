#pragma once

#include <map>
#include <string>
#include <vector>

#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

// The paths at which a result's files were saved.
struct SavedFiles {
  std::map<v1::ArtifactKind, std::string> artifacts;  // The model, and all that the report lists.
  std::vector<std::string> side_files;
};

}  // namespace p2o::cli
