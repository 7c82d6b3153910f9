#include "engine/passes/computation.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>

namespace p2o {
namespace {

template <typename T>
std::string_view BytesOf(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

// Empty for the kinds that hold no real number.
std::string_view RealsOf(const Attribute& attribute) {
  if (const auto* real = std::get_if<float>(&attribute.value)) return BytesOf(std::span(real, 1));
  const auto* reals = std::get_if<std::vector<float>>(&attribute.value);
  return reals ? BytesOf(std::span(*reals)) : std::string_view();
}

class Hash {
 public:
  size_t value() const { return value_; }

  void operator()(int64_t number) {
    constexpr size_t kOddMultiplier = 0x9E3779B97F4A7C15;
    value_ = (value_ ^ static_cast<size_t>(number)) * kOddMultiplier;
    value_ ^= value_ >> 32;
  }
  void operator()(float number) { (*this)(BytesOf(std::span<const float>(&number, 1))); }
  void operator()(std::string_view text) {
    (*this)(static_cast<int64_t>(std::hash<std::string_view>()(text)));
  }
  void operator()(const void* address) { (*this)(reinterpret_cast<int64_t>(address)); }
  void operator()(const Tensor& tensor) { (*this)(tensor.bytes().get()); }
  template <typename T>
  void operator()(const std::vector<T>& items) {
    for (const T& item : items) (*this)(item);
  }

 private:
  size_t value_ = 0;
};

bool AreSame(const Attribute& a, const Attribute& b) {
  if (RealsOf(a).empty()) return a == b;
  return a.name == b.name && a.value.index() == b.value.index() && RealsOf(a) == RealsOf(b);
}

}  // namespace

size_t SameComputation::operator()(const Node* node) const {
  Hash hash;
  hash(node->op);
  hash(node->inputs());
  hash(std::ssize(node->outputs()));
  for (const Attribute& attribute : node->attributes) std::visit(hash, attribute.value);
  return hash.value();
}

bool SameComputation::operator()(const Node* a, const Node* b) const {
  return a->op == b->op && a->inputs() == b->inputs() && a->outputs().size() == b->outputs().size() &&
         std::ranges::equal(a->attributes, b->attributes, AreSame);
}

}  // namespace p2o
