#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

struct Parameter {
  std::string_view name;  // Paddle's.
  Shape shape;
};

// Equal for parameters that could be taken for one another if their layers were numbered differently.
std::string Likeness(const Parameter& parameter);

// linear_0 for linear_0.w_0. A constant or a buffer is a layer of its own.
std::string LayerOf(std::string_view parameter);

// The layers of one network that only Paddle's numbers name.
class LikeLayers {
 public:
  void Add(const Parameter& parameter);

  // The name of a parameter like the first of these, in another layer than `layer` that has the like of all.
  std::optional<std::string_view> Twin(const std::string& layer, std::span<const Parameter> parameters) const;

 private:
  // By likeness, and then by layer.
  std::map<std::string, std::map<std::string, std::string_view>> names_;
};

}  // namespace p2o::checkpoint
