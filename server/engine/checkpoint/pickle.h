#pragma once

// Reads a Python pickle of protocol 2, 3 or 4 as data. Nothing is imported or called: the few calls that
// rebuild arrays and dicts are matched by their shapes, and any other is refused by name.

#include <cstdint>
#include <deque>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/limits.h"
#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

struct Object {
  enum class Kind : uint8_t {
    kPlain,    // None, a float or a NumPy scalar.
    kInteger,  // Or a boolean.
    kText,     // Or Python 2's str.
    kBytes,
    kSequence,
    kDict,  // Its items are keys and values in turn.
    kGlobal,
    kDtype,  // Its items are the type's code and, once built, its byte order.
    kArray,  // Its items are none or, once built, those of its state.
  };

  Kind kind;
  int64_t integer = 0;
  SharedBytes bytes;  // Strings stay in the file, as any of them may be a tensor's elements.
  std::vector<Object*> items;
};

// A NumPy array.
struct Array {
  const ElementType* type;  // Null for strings and objects.
  Shape shape;
  SharedBytes bytes;
  bool is_column_major;
};

bool IsPickle(const ByteSource& file);

// Null if the object has no such key, or is no dict.
const Object* Find(const Object& dict, std::string_view key);

// Owns its objects, which may share items and form cycles.
class Pickle {
 public:
  // `name` is for messages, and must outlive it.
  Pickle(std::string_view name, const SharedBytes& file, const Limits& limits, const std::stop_token& stop);

  const Object& root() const { return *root_; }

  // These throw if the object is of another kind.
  std::string Text(const Object& text) const;
  Shape Integers(const Object& sequence) const;
  Array ArrayOf(const Object& array) const;

 private:
  class Machine;

  std::string_view name_;
  std::deque<Object> objects_;
  const Object* root_;
};

}  // namespace p2o::checkpoint
