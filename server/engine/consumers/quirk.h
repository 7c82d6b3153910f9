#pragma once

#include <climits>
#include <compare>
#include <string_view>

#include "engine/graph/builder.h"

namespace p2o {

// Of a consumer.
struct Release {
  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const Release&) const = default;
};

// Both ends count.
template <typename T>
struct Between {
  T first;
  T last;

  constexpr bool Has(T x) const { return first <= x && x <= last; }
  constexpr bool Meets(const Between& other) const { return first <= other.last && other.first <= last; }
};

inline constexpr Release kNewest{INT_MAX};
constexpr Between<Release> Since(int major, int minor) { return {{major, minor}, kNewest}; }
constexpr Between<Release> Before(int major, int minor) { return {{}, {major, minor - 1, INT_MAX}}; }
constexpr Between<int> Since(int opset) { return {opset, INT_MAX}; }
constexpr Between<int> Before(int opset) { return {0, opset - 1}; }

// Says a node of the dialect with others. It returns nothing, and emits nothing, if this use needs no change.
using Cure = Values (*)(const Node&, Builder&);

// One fact about a consumer and an operator, with one of the four answers to it. Each sees the dialect.
struct Quirk {
  std::string_view op;                  // A standard or composite operator. Empty for every node.
  bool (*when)(const Node&) = nullptr;  // Null for every use.
  Between<Release> versions = {{}, kNewest};
  Between<int> opsets = {0, INT_MAX};

  // Repeated until no cure applies, and then simplified.
  Cure cure = nullptr;
  // Edits the graph once, after our own optimiser and precision, which would undo it. What it emits must fit
  // the opset as it is.
  void (*guard)(Node&, Builder&) = nullptr;
  // What is left in the final graph and the consumer stops at. It completes "X rejects ...".
  std::string_view rejects;
  // What it takes and gets wrong, which is always refused. It completes "X miscomputes ...".
  std::string_view miscomputes;

  std::string (*remedy)() = nullptr;  // For those two, where the usual advice does not fit.
  std::string_view shown_by;  // The oracle's module or case, or the test, that fails without this row.
};

}  // namespace p2o
