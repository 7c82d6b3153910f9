#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace p2o::fuzz {

// A graph file of either format as a tree of values, so that one mutator serves both.
struct Tree {
  enum Kind : uint8_t { kInt, kBool, kFloat, kDouble, kText, kNull, kArray, kObject, kMessage };

  Kind kind = kNull;
  std::string key;       // In the parent: a JSON key, or a field's number.
  std::string role;      // Parts with one role mean the same kind of thing, such as an operator's name.
  bool is_hint = false;  // The converter barely looks at it, so it is seldom worth a mutation.
  bool is_size = false;  // An integer of a shape or an attribute, rather than an id or a code.
  int64_t integer = 0;
  double real = 0;
  std::string text;
  std::vector<Tree> children;

  bool is_number() const { return kind <= kDouble; }
};

std::optional<Tree> ParseGraph(std::string_view bytes);
std::string Serialize(const Tree& root);

}  // namespace p2o::fuzz
