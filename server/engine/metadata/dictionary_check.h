#pragma once

// Whether an OCR dictionary can be a model's. With a wrong one the model runs, and reads the wrong text.

#include <span>
#include <string_view>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/paddle/program.h"

namespace p2o {

// The numbers of classes that a model may have. Empty if it does not show any.
struct Classes {
  std::vector<int64_t> counts;
  bool is_decoded_stepwise = false;  // It picks characters itself, so it is no CTC model.
};

Classes ClassesOf(Graph& graph);
// For a model that was cut before its classes.
Classes ClassesOf(std::span<const paddle::Variable> declared_outputs);

// `lines` has one entry a line. `decoder` is PaddleOCR's name, or empty. `source` completes "the dictionary
// ...". Throws INVALID_DICTIONARY or DICTIONARY_MISMATCH.
void RequireDictionaryFits(std::string_view lines, std::string_view decoder, const Classes& classes,
                           std::string_view source);

}  // namespace p2o
