#pragma once

// Finds a model's files among others. Content decides what a file is; names only pair files and settle ties.

#include <string>
#include <string_view>

#include "engine/base/file_set.h"
#include "engine/paddle/program.h"

namespace p2o::paddle {

// Checks `chosen`, or finds the one graph if it is empty. Throws what is wrong with the likeliest file
// otherwise.
std::string FindGraphFile(const FileSet& files, std::string_view chosen);

// Likewise for the combined weights. Returns an empty name if the model has one file per weight, or no
// weights.
std::string FindWeightsFile(const FileSet& files, std::string_view graph_file, const Program& program,
                            std::string_view chosen);

// Where Paddle 2 notes each parameter's key in the state dict.
std::string ParameterInfoName(std::string_view graph_file);

// The file of one weight, in a model that has one for each.
std::string WeightFileName(std::string_view graph_file, const Variable& weight);

}  // namespace p2o::paddle
