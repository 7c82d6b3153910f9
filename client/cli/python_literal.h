#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace p2o::cli {

struct PythonLiteral {
  enum class Kind : uint8_t { kNone, kScalar, kList, kDict };

  Kind kind = Kind::kNone;
  std::string text;                  // A string without its quotes, or a number as it was typed.
  std::vector<std::string> keys;     // Of a dict.
  std::vector<PythonLiteral> items;  // Of a list or a tuple, or a dict's values.
};

// Reads strings, numbers, None, lists, tuples and dicts, and evaluates nothing. A string may lack its quotes,
// which shells often eat. Throws std::invalid_argument.
PythonLiteral ParsePythonLiteral(std::string_view text);

}  // namespace p2o::cli
