#pragma once

#include <span>
#include <string_view>

#include "engine/base/file_set.h"
#include "engine/graph/model.h"
#include "engine/paddle/program.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

// Throws if `metadata` has an empty key, or text that is not UTF-8.
void ValidateMetadata(const v1::ConvertOptions& options);

// Completes the model's metadata from the side files of `graph_file` and from the options, which win. Throws
// if its OCR dictionary cannot be the model's.
void AddMetadata(Model& model, const v1::ConvertOptions& options, const FileSet& files,
                 std::string_view graph_file, std::span<const paddle::Variable> declared_outputs);

}  // namespace p2o
