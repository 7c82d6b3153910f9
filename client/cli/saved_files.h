#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o::cli {

// The paths at which a result's files were saved.
struct SavedFiles {
  std::map<v1::ArtifactKind, std::string> artifacts;  // The model or the checkpoint, and the others.
  std::vector<std::string> side_files;
};

inline Error UnknownArtifact(const v1::Artifact& artifact) {
  return {Reason::kUnknownArtifact,
          Format("the result includes {}, a kind of file that this client does not know",
                 Quoted(artifact.name())),
          "Use a client of the server's version."};
}

}  // namespace p2o::cli
