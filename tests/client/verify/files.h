#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "engine/graph/model.h"
#include "engine/precision/half/half_options.h"

namespace p2o::test {

using Tensors = std::map<std::string, Tensor>;

// The tensors must be float32, int64 or bool.
void WriteNpz(const std::filesystem::path& path, const Tensors& tensors);

// Legalises, checks and writes a graph, as a conversion does. Any large weights go in a second file.
void WriteOnnx(const std::filesystem::path& path, Model& model, int opset,
               const std::optional<HalfOptions>& half);

}  // namespace p2o::test
