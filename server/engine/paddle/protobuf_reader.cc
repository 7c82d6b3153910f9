#include "engine/paddle/protobuf_reader.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/error.h"
#include "engine/paddle/compiled_graphs.h"
#include "engine/paddle/legacy/branches.h"
#include "engine/paddle/legacy/padded_weights.h"
#include "engine/paddle/legacy/translate.h"
#include "engine/paddle/legacy/vector_slices.h"
#include "engine/paddle/program_desc.h"
#include "engine/paddle/sparse_tensors.h"

namespace p2o::paddle {
namespace {

VariableId Only(const std::vector<Port>& ports, std::string_view name, const Operation& operation) {
  const auto port = std::ranges::find(ports, name, &Port::name);
  if (port == ports.end() || port->variables.size() != 1) {
    throw MalformedGraph(Format("{} needs one variable as its {}", Printable(operation.source_type), name));
  }
  return port->variables.front();
}

int64_t TakeInt(Operation& operation, std::string_view name) {
  const AttributeValue value = operation.Take(name);
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  throw MalformedGraph(Format("{} has no {}", Printable(operation.source_type), name));
}

class Reader {
 public:
  Reader(ProgramDesc desc, const Limits& limits, const Untranslated& untranslated,
         const std::stop_token& stop)
      : desc_(std::move(desc)),
        limits_(limits),
        untranslated_(untranslated),
        stop_(stop),
        block_is_used_(desc_.blocks.size()) {}

  Program Read() && {
    program_.scalars_are_vectors = desc_.writer < kPaddle25;
    program_.main = ReadBlock(0);
    RequireNotCompiled(program_.main);
    DeclarePaddedWeights(program_.main, program_);
    MarkVectorSlices(program_, desc_.writer);
    // Blocks that nothing runs may still declare weights, which have their records.
    for (size_t index = 0; index < desc_.blocks.size(); ++index) {
      if (block_is_used_[index]) continue;
      for (const VarDesc& var : desc_.blocks[index].vars) Declare(var);
    }
    for (const auto& [name, id] : weights_) program_.weights.push_back(id);
    for (const auto& [column, id] : feeds_) program_.main.arguments.push_back(id);
    for (const auto& [column, id] : fetches_) {
      program_.main.results.push_back(id);
      program_.output_names.push_back(program_.variables[id].name);
    }
    return std::move(program_);
  }

 private:
  VariableId Declare(const VarDesc& var) {
    ThrowIfCancelled(stop_);
    const bool is_weight =
        var.persistable && (var.kind == VarDesc::kTensor || var.kind == VarDesc::kSelectedRows ||
                            var.kind == VarDesc::kVocabulary);
    if (const auto known = weights_.find(var.name); is_weight && known != weights_.end())
      return known->second;
    Variable variable{.name = std::string(var.name),
                      .is_array = var.kind == VarDesc::kTensorArray,
                      .lod_level = var.lod_level,
                      .depth = is_weight ? 0 : static_cast<int>(scopes_.size()) - 1 - inlined_};
    if (var.tensor) {
      variable.dtype = var.tensor->dtype;
      variable.shape = var.tensor->dims;
    }
    const VariableId id = program_.Declare(std::move(variable));
    if (is_weight) weights_.emplace(var.name, id);
    if (var.kind == VarDesc::kSparse) {
      sparse_.insert(id);
      for (VariableId part = 1; part < kSparseParts; ++part) program_.Declare(program_.variables[id]);
    }
    return id;
  }

  // The parts of a sparse tensor are declared one after the other.
  auto PartsOf(std::string_view name) {
    const VariableId id = Lookup(name);
    return std::views::iota(id, id + (sparse_.contains(id) ? kSparseParts : 1));
  }

  // Old files leave some names undeclared. Paddle minds only if it has to read one.
  VariableId Lookup(std::string_view name) {
    for (const auto& scope : std::views::reverse(scopes_)) {
      if (const auto found = scope.find(name); found != scope.end()) return found->second;
    }
    return scopes_.back()[name] = Declare({.name = name});
  }

  Block ReadBlock(int64_t index) {
    if (index < 0 || index >= std::ssize(desc_.blocks) || block_is_used_[index]) {
      throw MalformedGraph(Format("block {} is missing, or is used twice", index));
    }
    if (std::ssize(scopes_) > limits_.nesting) {
      throw LimitExceeded(Format("branches and loops nest more than {} deep", limits_.nesting));
    }
    block_is_used_[index] = true;
    scopes_.emplace_back();
    Block block;
    block.operations.reserve(desc_.blocks[index].ops.size());
    for (const VarDesc& var : desc_.blocks[index].vars) {
      const VariableId id = scopes_.back()[var.name] = Declare(var);
      // No operator creates an array: it starts empty.
      if (var.kind == VarDesc::kTensorArray) {
        block.operations.push_back({.type = "create_array",
                                    .outputs = {{"out", {program_.Overwrite(id)}}},
                                    .attributes = {{"dtype", CodeOf(program_.variables[id].dtype)}}});
      }
    }
    for (OpDesc& op : desc_.blocks[index].ops) Add(ReadOperation(op), block);
    desc_.blocks[index].ops = std::vector<OpDesc>();  // Frees them.
    scopes_.pop_back();
    JoinBranches(block, program_);
    return block;
  }

  Operation ReadOperation(OpDesc& op) {
    ThrowIfCancelled(stop_);
    Operation operation{.source_type = std::string(op.type), .attributes = std::move(op.attributes)};
    for (const PortDesc& port : op.inputs) {
      Port& input = operation.inputs.emplace_back(std::string(port.name));
      for (const std::string_view name : port.variables) input.variables.append_range(PartsOf(name));
    }
    for (const PortDesc& port : op.outputs) {
      Port& output = operation.outputs.emplace_back(std::string(port.name));
      for (const std::string_view name : port.variables) {
        for (const VariableId id : PartsOf(name)) output.variables.push_back(program_.Overwrite(id));
      }
    }
    return operation;
  }

  void Add(Operation operation, Block& block) {
    const std::string& type = operation.source_type;
    if (type == "feed" && scopes_.size() == 1) {
      feeds_.emplace(TakeInt(operation, "col"),
                     program_.variables[Only(operation.outputs, "Out", operation)].storage);
    } else if (type == "fetch" && scopes_.size() == 1) {
      // A copy, because a later operator may overwrite the variable.
      const VariableId fetched = Only(operation.inputs, "X", operation);
      const VariableId copy = program_.Declare(program_.variables[fetched]);
      fetches_.emplace(TakeInt(operation, "col"), copy);
      block.operations.push_back(Assignment(fetched, copy));
    } else if (type == "conditional_block" || type == "while") {
      block.operations.push_back(ControlFlow(std::move(operation)));
    } else if (type == "pylayer") {
      InlineForward(operation, block);
    } else if (untranslated_.contains(type)) {
      operation.type = std::string(kUntranslatedPrefix) + type;
      // These ports have names rather than places, and a file may or may not list an empty one.
      std::erase_if(operation.inputs, [](const Port& port) { return port.variables.empty(); });
      block.operations.push_back(std::move(operation));
    } else {
      TranslateLegacy(operation, desc_.writer);
      if (operation.source_type == "slice") NameArraySlice(operation);
      block.operations.push_back(std::move(operation));
    }
  }

  // A PyLayer is its forward function, which runs once, as a part of the block around it.
  void InlineForward(Operation& layer, Block& block) {
    const AttributeValue blocks = layer.Take("blocks");
    const auto* indices = std::get_if<std::vector<int64_t>>(&blocks);
    if (!indices || indices->empty()) throw MalformedGraph("pylayer has no blocks");
    ++inlined_;
    Block forward = ReadBlock(indices->front());
    --inlined_;
    block.operations.append_range(std::views::as_rvalue(forward.operations));
  }

  // PIR has operators of their own for a part of an array, and for one element.
  void NameArraySlice(Operation& slice) const {
    if (!program_.variables[Only(slice.inputs, "input", slice)].is_array) return;
    slice.type =
        program_.variables[Only(slice.outputs, "Out", slice)].is_array ? "slice_array" : "slice_array_dense";
  }

  // What a body reads and writes is worked out from the body: the operator's own lists are not reliable.
  Operation ControlFlow(Operation source) {
    const bool is_loop = source.source_type == "while";
    const VariableId condition = Only(source.inputs, is_loop ? "Condition" : "Cond", source);
    Operation operation{.type = is_loop ? "while" : "if",
                        .source_type = source.source_type,
                        .inputs = {{"cond", {condition}}}};
    operation.blocks.push_back(ReadBlock(TakeInt(source, "sub_block")));
    if (is_loop) {
      operation.blocks.front().results = {condition};
      return operation;
    }
    operation.blocks.emplace_back();
    // Without this flag the block runs when its inputs are not empty, which no lowering reads and so refuses.
    if (source.Take("is_scalar_condition") != AttributeValue(int64_t{1}))
      operation.Set("is_scalar_condition", int64_t{0});
    return operation;
  }

  ProgramDesc desc_;
  const Limits& limits_;
  const Untranslated& untranslated_;
  const std::stop_token& stop_;
  std::vector<bool> block_is_used_;
  std::vector<std::unordered_map<std::string_view, VariableId>> scopes_;
  std::map<std::string_view, VariableId> weights_;  // A combined file is sorted by name.
  int inlined_ = 0;                                 // How many of the scopes belong to the block around them.
  std::unordered_set<VariableId> sparse_;
  std::multimap<int64_t, VariableId> feeds_;
  std::multimap<int64_t, VariableId> fetches_;
  Program program_;
};

}  // namespace

Program ReadProtobufProgram(std::string_view bytes, const Limits& limits, const Untranslated& untranslated,
                            const std::stop_token& stop) {
  return Reader(ParseProgramDesc(bytes, stop), limits, untranslated, stop).Read();
}

}  // namespace p2o::paddle
