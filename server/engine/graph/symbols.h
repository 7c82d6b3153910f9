#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/type.h"

namespace p2o {

// Makes the symbols of one model. Arithmetic on lengths gives the same symbol for the same formula, and an
// unknown where an operand is no length.
class Symbols {
 public:
  // Out of line, because every lowering would otherwise compile the maps.
  Symbols();
  Symbols(const Symbols&);
  Symbols& operator=(const Symbols&);
  ~Symbols();

  Dim Fresh() { return Dim::Symbol(next_++); }
  // The same name gives the same symbol.
  Dim Named(const std::string& name);
  // Empty unless `Named` made the symbol.
  std::string_view NameOf(Dim symbol) const;
  // Replaces each negative length, Paddle's mark for a free one, with a fresh symbol.
  Shape FromDeclared(std::span<const int64_t> dims);

  Dim Add(Dim a, Dim b);
  Dim Mul(Dim a, Dim b);
  // Unknown unless `b` is a factor of `a`.
  Dim ExactQuotient(Dim a, Dim b);
  // floor((a + offset) / divisor), which the caller knows to be a length.
  Dim Scaled(Dim a, int64_t offset, int64_t divisor);
  // The length that two lengths broadcast to.
  Dim Broadcast(Dim a, Dim b);
  // The narrowest type that covers both. It has a fresh symbol wherever they differ.
  Type Join(const Type& a, const Type& b);

 private:
  // An operation's letter, then its operands.
  using Formula = std::vector<int64_t>;

  Dim Derive(const Formula& formula);
  // The operands if `dim` came from `operation`. Otherwise empty.
  std::span<const int64_t> Operands(Dim dim, char operation) const;
  // A number, then the symbols that it multiplies, sorted.
  std::vector<int64_t> Factors(Dim dim) const;
  Dim FromFactors(std::vector<int64_t> factors);

  int64_t next_ = 0;
  std::map<Formula, int64_t> symbols_;
  std::map<int64_t, Formula> formulas_;
  std::map<int64_t, std::string> names_;
};

}  // namespace p2o
