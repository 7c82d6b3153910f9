#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/dtype.h"

namespace p2o {

// An integer that is a number, a symbol or unknown. A symbol stands for one length, so it is never negative.
// Shapes hold numbers and symbols; the partly known elements of an integer tensor may also be unknown.
class Dim {
 public:
  Dim() = default;                                             // Unknown.
  Dim(int64_t value) : value_(value), kind_(Kind::kNumber) {}  // NOLINT(*-explicit-*): a number is a Dim.
  static Dim Symbol(int64_t id) { return {id, Kind::kSymbol}; }

  bool is_number() const { return kind_ == Kind::kNumber; }
  bool is_symbol() const { return kind_ == Kind::kSymbol; }
  bool is_unknown() const { return kind_ == Kind::kUnknown; }
  bool is_length() const { return is_symbol() || (is_number() && value_ >= 0); }
  // The number, or the symbol's id.
  int64_t value() const { return value_; }

  // True only if the two are equal in every run, so an unknown equals nothing.
  bool operator==(const Dim& other) const {
    return !is_unknown() && kind_ == other.kind_ && value_ == other.value_;
  }

 private:
  enum class Kind : uint8_t { kUnknown, kNumber, kSymbol };
  Dim(int64_t value, Kind kind) : value_(value), kind_(kind) {}

  int64_t value_ = 0;
  Kind kind_ = Kind::kUnknown;
};

using Shape = std::vector<Dim>;

// The numbers, if every Dim is one.
std::optional<std::vector<int64_t>> AsNumbers(std::span<const Dim> dims);
// "[1, 3, ?, ?]"
std::string ToString(std::span<const Dim> dims);
std::string ToString(std::span<const int64_t> dims);

struct Type {
  DType dtype = DType::kUndefined;
  std::optional<Shape> shape;  // Unset when even the rank is unknown.
  bool is_sequence = false;    // A list of tensors, each of which has the type above.

  bool operator==(const Type&) const = default;
};

// "float32[1, 3, ?, ?]"
std::string ToString(const Type& type);

}  // namespace p2o
