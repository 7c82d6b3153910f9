#pragma once

// PaddleOCR exports a recogniser with an inference.yml that names its classes:
//
//   PostProcess:
//     name: CTCLabelDecode
//     character_dict:
//     - a
//     - '!'

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/file_set.h"

namespace p2o {

struct OcrDictionary {
  std::string decoder;
  std::string lines;  // The entries as they are, with a newline between each two.
  int64_t entries = 0;
};

// The inference.yml beside the graph.
std::string InferenceConfigName(std::string_view graph_file);
// Whether that file is there, and readable.
bool HasInferenceConfig(const FileSet& files, std::string_view graph_file);

// Empty if the file lists none. Throws an Error of the kind kInvalidInput if the file is broken.
std::optional<OcrDictionary> ReadOcrDictionary(const ByteSource& config);

}  // namespace p2o
