#pragma once

// A Paddle model, free of its file format. Operators and their arguments have PIR's names. Once read, it is
// in single assignment and holds only operators that reach an output.
//
// Two operators hold blocks:
//   if(cond) -> out            blocks: then, else. Each block's results become `out`.
//   while(cond, init) -> out   one block, whose arguments start as `init`. Its results are the next
//   condition,
//                              then the next arguments.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/graph/tensor.h"

namespace p2o::paddle {

enum class GraphFormat : uint8_t { kProtobuf, kPir };

// An index into Program::variables.
using VariableId = uint32_t;

struct Variable {
  std::string name;
  // As the file declares them. They are hints only, but for inputs and weights. -1 is a free length.
  DType dtype = DType::kUndefined;
  std::optional<std::vector<int64_t>> shape;
  bool is_array = false;
  int64_t lod_level = 0;

  // Paddle overwrites its variables. Each write is a Variable here, and those of one buffer share `storage`.
  VariableId storage = 0;
  int depth = 0;  // How many blocks enclose the buffer.

  bool is_overwritten = false;  // An operation writes to this buffer.
  bool is_used = false;         // An output depends on it.
  std::optional<Tensor> data;   // A weight's, once the weights are attached.
};

// Booleans and element types are integers, the latter with Paddle's codes. Monostate is a kind that no
// lowering can read.
using AttributeValue = std::variant<std::monostate, int64_t, double, std::string, std::vector<int64_t>,
                                    std::vector<double>, std::vector<std::string>>;

// Single values as one list, which holds reals if any of them is one.
AttributeValue ListOf(const std::vector<AttributeValue>& items);

struct Attribute {
  std::string name;
  AttributeValue value;
  bool is_default = false;  // It holds Paddle's default, so a lowering need not read it.
};

// An absent port has no variables.
struct Port {
  std::string name;
  std::vector<VariableId> variables;
};

struct Operation;

struct Block {
  std::vector<VariableId> arguments;
  std::vector<Operation> operations;
  std::vector<VariableId> results;
};

struct Operation {
  std::string type;         // The canonical name. "legacy." marks an old operator that PIR lacks.
  std::string source_type;  // As the file names it. Empty for an operation that the reader added.
  std::vector<Port> inputs;
  std::vector<Port> outputs;  // In PIR's order.
  std::vector<Attribute> attributes;
  std::vector<Block> blocks;

  // The operator's name for users, which is never empty.
  const std::string& ShownType() const { return source_type.empty() ? type : source_type; }
  const Attribute* FindAttribute(std::string_view name) const;
  // Null if the port is absent or empty.
  const Port* FindInput(std::string_view name) const;
  // Replaces any attribute of that name.
  void Set(std::string name, AttributeValue value);
  // Removes an attribute and returns its value, or monostate.
  AttributeValue Take(std::string_view name);
};

struct Program {
  GraphFormat format = GraphFormat::kProtobuf;
  // Up to Paddle 2.4, what is now a scalar had the shape [1].
  bool scalars_are_vectors = false;
  std::vector<Variable> variables;
  Block main;  // Its arguments are the model's inputs, and its results the outputs.
  std::vector<std::string> output_names;
  std::vector<VariableId> weights;  // In the order of a combined weights file, unused ones included.

  // A variable with a buffer of its own.
  VariableId Declare(Variable variable);
  // A further write to the buffer of `other`, with the same name and declared type.
  VariableId Overwrite(VariableId other);
};

// An operation that copies one variable to another.
Operation Assignment(VariableId from, VariableId to);

// Paddle's code for an element type, as its files and its `dtype` attributes hold it. -1 is kUndefined.
DType DTypeFromCode(int64_t code);
int64_t CodeOf(DType dtype);

}  // namespace p2o::paddle
