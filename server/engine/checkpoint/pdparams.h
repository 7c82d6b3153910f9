#pragma once

// What paddle.save writes: a pickled dict of NumPy arrays.
//
// A flat state dict also has "StructuredToParameterName@@", from its keys to Paddle's own names. In a nested
// one each tensor is a pair of that name and the array. Protocols 2 and 3 cut a tensor of over 1 GiB into
// flat pieces, which "UnpackBigParamInfor@@" lists.

#include <map>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "engine/base/limits.h"
#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

inline constexpr std::string_view kNameTable = "StructuredToParameterName@@";
inline constexpr std::string_view kCutTensors = "UnpackBigParamInfor@@";

// The keys of nested dicts are joined with dots.
void ReadPdparams(std::string_view name, const SharedBytes& file, const Limits& limits,
                  const std::stop_token& stop, Checkpoint& checkpoint);

Pieces WritePdparams(std::span<const Entry> entries);

// Reads the .pdiparams.info of an export: each parameter's key in the state dict, or "" if it has none.
std::map<std::string, std::string> ReadStructuredNames(std::string_view name, const SharedBytes& file,
                                                       const Limits& limits, const std::stop_token& stop);

}  // namespace p2o::checkpoint
