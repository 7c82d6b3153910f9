#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/builder.h"

namespace p2o {

namespace paddle {
struct Attribute;
struct Operation;
struct Port;
}  // namespace paddle

class Scope;
struct LoweringOptions;

// One Paddle operator as a lowering sees it. An argument is asked for by PIR's name, and comes back whether
// the file held an attribute, a constant operand, a tensor or a list of tensors. The view records what was
// asked for, and the operator is refused if anything else could have mattered.
class Op {
 public:
  Op(const paddle::Operation& operation, Scope& scope);

  // These do not count as reading.
  bool Has(std::string_view name) const;
  bool IsTensor(std::string_view name) const;
  bool IsComplex(std::string_view name) const;

  const LoweringOptions& options() const;

  Value* Input(std::string_view name) const;
  Value* OptionalInput(std::string_view name) const;  // Null if absent.
  Values Inputs(std::string_view name) const;         // Empty if absent.

  // Arguments that must be known now. One that is computed at run time is refused. A fallback is for an
  // argument that only some formats have.
  int64_t Int(std::string_view name, std::optional<int64_t> fallback = {}) const;
  double Float(std::string_view name, std::optional<double> fallback = {}) const;
  bool Bool(std::string_view name, std::optional<bool> fallback = {}) const;
  std::string String(std::string_view name) const;
  // A string that must be one of `choices`. The first is the fallback.
  std::string_view Choice(std::string_view name, std::initializer_list<std::string_view> choices) const;
  std::vector<int64_t> Ints(std::string_view name) const;         // Empty if absent.
  std::vector<double> Floats(std::string_view name) const;        // Empty if absent.
  std::vector<std::string> Strings(std::string_view name) const;  // Empty if absent.
  // An element type. `fallback` stands in where the file leaves it unset.
  DType Dtype(std::string_view name, DType fallback = DType::kUndefined) const;

  // Arguments that may be computed at run time.
  Value* Scalar(std::string_view name, DType dtype) const;                  // 0-D.
  Value* Vector(std::string_view name, DType dtype = DType::kInt64) const;  // 1-D. Empty if absent.

  // For arguments that cannot change the result. Say why at the call.
  void Ignore(std::initializer_list<std::string_view> names) const;

  // Results are counted as a lowering returns them: in PIR's order, with lists laid out flat.
  size_t result_count() const;
  size_t ResultListSize(size_t port) const;
  bool IsResultUsed(size_t index) const;
  // What the file says of a result. It is a hint: it may be stale or wrong.
  Type DeclaredType(size_t index = 0) const;

  // For `if` and `while`. In these, null stands for a variable that nothing has written yet.
  Values InputsOrNull(std::string_view name) const;
  Values LowerBlock(size_t index, const Values& arguments) const;

  void Warn(Reason reason, std::string message, std::string remedy) const;

  // Describes each argument that was not read and may matter.
  std::vector<std::string> Unread() const;

 private:
  const paddle::Port* ReadPort(std::string_view name) const;
  const paddle::Attribute* ReadAttribute(std::string_view name) const;
  // The elements of an argument, which must be known now.
  Tensor Known(std::string_view name, DType dtype) const;

  const paddle::Operation& operation_;
  Scope& scope_;
  mutable std::vector<bool> port_is_read_;
  mutable std::vector<bool> attribute_is_read_;
};

}  // namespace p2o
