#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o {

// An attribute of an ONNX node. The constructors let a lowering write {"axis", 1} or {"alpha", 0.2}.
struct Attribute {
  using Data = std::variant<int64_t, float, std::string, std::vector<int64_t>, std::vector<float>,
                            std::vector<std::string>, Tensor>;

  Attribute(std::string_view key, Data data);
  Attribute(std::string_view key, std::integral auto number)
      : Attribute(key, Data(static_cast<int64_t>(number))) {}
  Attribute(std::string_view key, std::floating_point auto number)
      : Attribute(key, Data(static_cast<float>(number))) {}
  Attribute(std::string_view key, DType dtype) : Attribute(key, std::to_underlying(dtype)) {}
  Attribute(std::string_view key, std::initializer_list<int64_t> numbers);

  // Out of line, because every lowering would otherwise compile the variant's copies and destructor.
  Attribute(const Attribute&);
  Attribute(Attribute&&) noexcept;
  Attribute& operator=(const Attribute&);
  Attribute& operator=(Attribute&&) noexcept;
  ~Attribute();

  bool operator==(const Attribute&) const = default;

  std::string name;
  Data value;
};

using Attributes = std::vector<Attribute>;

}  // namespace p2o
