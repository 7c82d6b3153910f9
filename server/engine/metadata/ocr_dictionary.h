#pragma once

// PaddleOCR exports a recogniser with an inference.yml that names its classes:
//
//   PostProcess:
//     name: CTCLabelDecode
//     character_dict:
//     - a
//     - '!'

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/error.h"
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

// It has no entries if the file lists none. A broken file is an Error of the kind kInvalidInput, whose reason
// is INVALID_DICTIONARY if it was meant to list some.
OcrDictionary ReadOcrDictionary(const ByteSource& config);

// Whether RapidOCR would read more than one entry.
bool HasLineBreak(std::string_view text);

std::string DictionaryRemedy();

Error InvalidDictionary(std::string message);

}  // namespace p2o
