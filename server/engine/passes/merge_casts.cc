#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

// True if every value of `from` survives in `to`.
bool Holds(DType to, DType from) {
  using enum DType;
  if (from == kBool || from == to) return true;
  if (to == kBool || to == kUint8) return false;
  if (IsFloat(from) != IsFloat(to)) return IsFloat(to) && ByteSize(to) >= 2 * ByteSize(from);
  return ByteSize(to) > ByteSize(from);
}

}  // namespace

// A cast that loses nothing can be skipped on the way to another type.
bool MergeCasts(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    const Node* first = node.Is("Cast") ? ProducerOf(node.input(0), "Cast") : nullptr;
    if (!first) return {};
    Value* x = first->input(0);
    const DType middle = node.input(0)->dtype();
    const DType last = node.output()->dtype();
    if (!Holds(middle, x->dtype())) return {};
    // Runtimes cast the half-precision types reliably only to and from float32.
    const auto is_half = [](DType dtype) { return IsFloat(dtype) && ByteSize(dtype) == 2; };
    if (last != x->dtype() && (is_half(last) || is_half(x->dtype()))) return {};
    // An integer that overflows wraps, and a real does not.
    if (IsFloat(middle) && !IsFloat(x->dtype()) && IsInteger(last) && !Holds(last, x->dtype())) return {};
    return b.Cast(x, last);
  });
}

}  // namespace p2o
