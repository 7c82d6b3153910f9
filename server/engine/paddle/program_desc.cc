#include "engine/paddle/program_desc.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/wire_reader.h"

// The numbers in the switches are the field numbers of Paddle's framework.proto.

namespace p2o::paddle {
namespace {

// Scalar: 2 bool, 3 int64, 4 double, 5 complex, whose imaginary part is added to `imaginary`.
AttributeValue ParseScalar(WireReader in, std::vector<double>& imaginary) {
  AttributeValue value;
  while (in.Next()) {
    if (in.field() == 2 || in.field() == 3) value = in.Int();
    if (in.field() == 4) value = in.Real();
    if (in.field() != 5) continue;
    for (WireReader parts = in.Message(); parts.Next();) {
      if (parts.field() == 1) value = parts.Real();
      if (parts.field() == 2) imaginary.push_back(parts.Real());
    }
  }
  return value;
}

template <typename List>
List& As(AttributeValue& value) {
  return std::holds_alternative<List>(value) ? std::get<List>(value) : value.emplace<List>();
}

void ParseAttr(WireReader in, OpDesc& op) {
  std::string_view name;
  AttributeValue value = std::vector<int64_t>();  // An empty list has no value field.
  std::vector<std::string_view> variables;
  std::vector<AttributeValue> scalars;
  std::vector<double> imaginary;
  while (in.Next()) {
    switch (in.field()) {
      case 1:
        name = in.Bytes();
        if (name == "op_callstack") return;
        break;
      case 3:   // int32
      case 10:  // bool
      case 12:  // block
      case 13:  // int64
        value = in.Int();
        break;
      case 4:   // float
      case 19:  // double
        value = in.Real();
        break;
      case 5:
        value = std::string(in.Bytes());
        break;
      case 6:   // int32s
      case 11:  // bools
      case 14:  // blocks
      case 15:  // int64s
        in.AppendInts(As<std::vector<int64_t>>(value));
        break;
      case 7:
        in.AppendFloats(As<std::vector<double>>(value));
        break;
      case 16:
        in.AppendDoubles(As<std::vector<double>>(value));
        break;
      case 8:
        As<std::vector<std::string>>(value).emplace_back(in.Bytes());
        break;
      case 17:  // variable
      case 18:  // variables
        variables.push_back(in.Bytes());
        break;
      case 20:
        value = ParseScalar(in.Message(), imaginary);
        break;
      case 21:
        scalars.push_back(ParseScalar(in.Message(), imaginary));
        break;
      default:
        break;
    }
  }
  if (!variables.empty()) {
    op.inputs.push_back({name, std::move(variables)});
  } else {
    op.attributes.push_back({std::string(name), scalars.empty() ? std::move(value) : ListOf(scalars)});
  }
  if (!imaginary.empty()) {
    op.attributes.push_back(
        {std::string(name) + ".imag", scalars.empty() ? AttributeValue(imaginary.back()) : imaginary});
  }
}

PortDesc ParsePort(WireReader in) {
  PortDesc port;
  while (in.Next()) {
    if (in.field() == 1) port.name = in.Bytes();
    if (in.field() == 2 && in.Bytes() != "@EMPTY@") port.variables.push_back(in.Bytes());
  }
  return port;
}

// A pass that changes an operator's type may leave an attribute there twice. Paddle takes the last.
void DropSuperseded(std::vector<Attribute>& attributes) {
  std::unordered_map<std::string, int64_t> left;
  for (const Attribute& attribute : attributes) ++left[attribute.name];
  std::vector<Attribute> kept;
  for (Attribute& attribute : attributes) {
    if (--left[attribute.name] == 0) kept.push_back(std::move(attribute));
  }
  attributes = std::move(kept);
}

OpDesc ParseOp(WireReader in) {
  OpDesc op;
  while (in.Next()) {
    if (in.field() == 1) op.inputs.push_back(ParsePort(in.Message()));
    if (in.field() == 2) op.outputs.push_back(ParsePort(in.Message()));
    if (in.field() == 3) op.type = in.Bytes();
    if (in.field() == 4) ParseAttr(in.Message(), op);
  }
  // Paddle Inference's twin differs only in keeping nothing for gradients.
  if (op.type == "conditional_block_infer") op.type = "conditional_block";
  if (op.type.starts_with("fus") || op.type == "conv2d_transpose_bias") DropSuperseded(op.attributes);
  return op;
}

// VarType: 1 kind, 2 selected rows, 3 tensor, 4 tensor array.
void ParseVarType(WireReader in, VarDesc& var) {
  while (in.Next()) {
    if (in.field() == 1) var.kind = in.Int();
    if (in.field() != 3 && in.field() != 4) continue;
    for (WireReader tensor = in.Message(); tensor.Next();) {
      if (tensor.field() == 1) var.tensor = ParseTensorDesc(tensor.Bytes());
      if (tensor.field() == 2) var.lod_level = tensor.Int();
    }
  }
}

VarDesc ParseVar(WireReader in) {
  VarDesc var;
  while (in.Next()) {
    if (in.field() == 1) var.name = in.Bytes();
    if (in.field() == 2) ParseVarType(in.Message(), var);
    if (in.field() == 3) var.persistable = in.Int() != 0;
  }
  return var;
}

BlockDesc ParseBlock(WireReader in, const std::stop_token& stop) {
  BlockDesc block;
  while (in.Next()) {
    ThrowIfCancelled(stop);
    if (in.field() == 3) block.vars.push_back(ParseVar(in.Message()));
    if (in.field() == 4) block.ops.push_back(ParseOp(in.Message()));
  }
  return block;
}

// OpVersionMap: 1 pairs, each with 1 a name. It lists every operator that Paddle has changed, used or not.
bool ListsOperator(WireReader in, std::string_view name) {
  while (in.Next()) {
    if (in.field() != 1) continue;
    for (WireReader pair = in.Message(); pair.Next();) {
      if (pair.field() == 1 && pair.Bytes() == name) return true;
    }
  }
  return false;
}

// A build from source writes version 0, and a beta that of its release. The changes that they list tell more.
Release TrueWriter(Release stated, std::string_view changes) {
  if ((stated != 0 && stated != kPaddle30) || !ListsOperator(WireReader(changes), "round")) return stated;
  if (!ListsOperator(WireReader(changes), "global_gather")) return kPaddle30Beta;
  return stated == 0 ? kPaddle33 : stated;
}

// Paddle 1.8 gave every operator a device.
bool NamesDevices(const ProgramDesc& program) {
  return std::ranges::any_of(program.blocks, [](const BlockDesc& block) {
    return std::ranges::any_of(block.ops, [](const OpDesc& op) {
      return std::ranges::contains(op.attributes, "op_device", &Attribute::name);
    });
  });
}

}  // namespace

ProgramDesc ParseProgramDesc(std::string_view bytes, const std::stop_token& stop) {
  ProgramDesc program;
  std::string_view changes;
  bool lists_compatibility = false;
  for (WireReader in(bytes); in.Next();) {
    if (in.field() == 1) program.blocks.push_back(ParseBlock(in.Message(), stop));
    if (in.field() == 3) lists_compatibility = true;
    if (in.field() == 5) changes = in.Bytes();
    if (in.field() != 4) continue;
    for (WireReader version = in.Message(); version.Next();) {
      if (version.field() == 1) program.writer = version.Int();
    }
  }
  program.writer = TrueWriter(program.writer, changes);
  // The version is 0 before 1.6, and in any build from source. But only 1.6 to 1.8 list which releases can
  // run each operator, and only Paddle 2 on lists changes.
  if (program.writer == 0 && changes.empty() && (lists_compatibility || !NamesDevices(program)))
    program.writer = kPaddle10;
  return program;
}

TensorDesc ParseTensorDesc(std::string_view bytes) {
  TensorDesc desc;
  for (WireReader in(bytes); in.Next();) {
    if (in.field() == 1) desc.dtype = DTypeFromCode(in.Int());
    if (in.field() == 2) in.AppendInts(desc.dims);
  }
  return desc;
}

}  // namespace p2o::paddle
