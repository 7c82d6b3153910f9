#include "engine/paddle/pir/reader.h"

#include <cmath>
#include <map>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/base/error.h"
#include "engine/paddle/compiled_graphs.h"
#include "engine/paddle/json.h"
#include "engine/paddle/pir/translate.h"
#include "engine/paddle/sparse_tensors.h"
#include "engine/paddle/tally.h"

// Keys: "#" is a kind or a name, whose prefix is a dialect (0 builtin, 1 operators, 2 control flow); "I", "O"
// and "A" are operands, results and attributes; "%" is a value's id and "TT" its type; "D" is the data of a
// type or an attribute.

namespace p2o::paddle {
namespace {

using Element = simdjson::dom::element;
using Array = simdjson::dom::array;
using Ids = std::vector<VariableId>;

constexpr int64_t kNewestVersion = 4;

std::string_view Kind(Element element) { return element["#"].get_string(); }

// The items of a list that may be absent.
std::vector<Element> Items(Element element, std::string_view key) {
  std::vector<Element> items;
  Array array;
  if (element[key].get(array) != simdjson::SUCCESS) return items;
  for (const Element item : array) items.push_back(item);
  return items;
}

int64_t Integer(Element element) {
  return element.is_int64() ? static_cast<int64_t>(element) : SaturatedInt(element.get_double());
}

// The items of an attribute's lists, at any depth.
int64_t ListItems(Element attribute) {
  Array list;
  if (attribute["D"].get(list) != simdjson::SUCCESS) return 0;
  int64_t count = 0;
  for (const Element item : list) count += 1 + (item.is_object() ? ListItems(item) : 0);
  return count;
}

bool HoldsComplex(Element attribute) {
  const std::string_view kind = Kind(attribute);
  if (kind == "0.a_array") return std::ranges::any_of(Items(attribute, "D"), HoldsComplex);
  return kind == "0.a_c64" || kind == "0.a_c128" ||
         (kind == "1.a_scalar" && Items(attribute, "D").size() == 3);
}

// Part 0 is the real one, and part 1 the imaginary one.
AttributeValue ReadComplexPart(Element attribute, size_t part) {
  const std::vector<Element> data = Items(attribute, "D");
  if (Kind(attribute) != "0.a_array")
    return data.size() < 2 ? AttributeValue() : PlainAttribute(data[data.size() - 2 + part]);
  std::vector<AttributeValue> items;
  items.reserve(data.size());
  for (const Element item : data) items.push_back(ReadComplexPart(item, part));
  return ListOf(items);
}

AttributeValue ReadAttribute(Element attribute) {
  if (std::string_view special; attribute["VD"].get(special) == simdjson::SUCCESS) {
    return special == "NaN" ? NAN : special == "INF" ? HUGE_VAL : -HUGE_VAL;
  }
  Element data;
  if (attribute["D"].get(data) != simdjson::SUCCESS) return {};
  const std::string_view kind = Kind(attribute);
  if (kind == "1.a_dtype") return CodeOf(DTypeNamed(data.get_string()));
  if (kind == "1.a_scalar" && data.is_array())
    return PlainAttribute(data.at(1));  // A type's name, then the value.
  if (kind == "0.a_array") {
    std::vector<AttributeValue> items;
    for (const Element item : Array(data)) items.push_back(ReadAttribute(item));
    return ListOf(items);
  }
  AttributeValue value = PlainAttribute(data);
  if (kind != "0.a_f32" && kind != "0.a_f64") return value;
  // An editor may drop the ".0", or digits that a float does not need.
  const auto* integer = std::get_if<int64_t>(&value);
  const auto* real = std::get_if<double>(&value);
  if (!integer && !real) return {};
  const double number = integer ? static_cast<double>(*integer) : *real;
  return kind == "0.a_f32" ? static_cast<float>(number) : number;
}

std::vector<Attribute> ReadAttributes(Element op, std::string_view key, Tally& tally) {
  const std::vector<Element> items = Items(op, key);
  RequireWithin(Extent::kArguments, items.size());
  tally.Add(Total::kAttributes, std::ssize(items));
  std::vector<Attribute> attributes;
  for (const Element item : items) {
    const std::string_view name = item["N"].get_string();
    if (name == "op_callstack") continue;
    RequireWithin(Extent::kOtherName, name.size());
    tally.Add(Total::kListItems, ListItems(item["AT"]));
    if (HoldsComplex(item["AT"])) {
      attributes.push_back({std::string(name), ReadComplexPart(item["AT"], 0)});
      attributes.push_back({std::string(name) + ".imag", ReadComplexPart(item["AT"], 1)});
    } else {
      attributes.push_back({std::string(name), ReadAttribute(item["AT"])});
    }
  }
  return attributes;
}

DType ElementType(std::string_view kind) {
  static const std::map<std::string_view, DType> kTypes = {
      {"0.t_f32", DType::kFloat32},   {"0.t_f64", DType::kFloat64},   {"0.t_f16", DType::kFloat16},
      {"0.t_bf16", DType::kBfloat16}, {"0.t_i64", DType::kInt64},     {"0.t_i32", DType::kInt32},
      {"0.t_i16", DType::kInt16},     {"0.t_i8", DType::kInt8},       {"0.t_ui8", DType::kUint8},
      {"0.t_bool", DType::kBool},     {"0.t_c64", DType::kComplex64}, {"0.t_c128", DType::kComplex128},
  };
  const auto found = kTypes.find(kind);
  return found == kTypes.end() ? DType::kUndefined : found->second;
}

template <typename T>
T Take(Operation& operation, std::string_view name) {
  AttributeValue value = operation.Take(name);
  if (!std::holds_alternative<T>(value))
    throw MalformedGraph(Format("{} has no {}", Printable(operation.source_type), name));
  return std::get<T>(std::move(value));
}

class Reader {
 public:
  Reader(const Limits& limits, const Untranslated& untranslated, const std::stop_token& stop)
      : limits_(limits), untranslated_(untranslated), stop_(stop), tally_(limits) {}

  Program Read(Element root) && {
    if (const int64_t version = Integer(root["base_code"]["version"]); version > kNewestVersion) {
      throw Error(
          Reason::kUnsupportedVersion,
          Format("the graph has PIR version {}, and p2o reads versions up to {}", version, kNewestVersion),
          "Upgrade p2o, or export the model with Paddle 3.3 or older.");
    }
    program_.format = GraphFormat::kPir;
    program_.main = ReadRegion(root["program"]["regions"].at(0));
    program_.main.arguments = inputs_;
    for (const auto& [name, id] : weights_) program_.weights.push_back(id);
    for (const auto& [column, id] : fetches_) {
      program_.main.results.push_back(id);
      program_.output_names.push_back(program_.variables[id].name);
    }
    return std::move(program_);
  }

 private:
  // A value of a vector type stands for several variables.
  Ids Declare(Element type, const std::string& name) {
    RequireWithin(Extent::kVariableName, name.size());
    const std::string_view kind = Kind(type);
    Ids ids;
    if (kind == "0.t_vec") {
      for (const Element item : Items(type, "D"))
        ids.append_range(Declare(item, Format("{}.{}", name, ids.size())));
      return ids;
    }
    if (kind == "1.t_sparse_coo_tensor") {
      tally_.Add(Total::kVariables, kSparseParts);
      while (ids.size() < kSparseParts) ids.push_back(program_.Declare({.name = name, .depth = depth_}));
      return ids;
    }
    tally_.Add(Total::kVariables);
    Variable variable{.name = name, .is_array = kind == "1.t_dense_tensor_array", .depth = depth_};
    if (kind == "0.t_dtensor" || variable.is_array) {
      variable.dtype = ElementType(Kind(type["D"].at(0)));
      variable.shape.emplace();
      const Array dims(type["D"].at(1));
      RequireWithin(Extent::kRank, dims.size());
      for (const Element dim : dims) variable.shape->push_back(Integer(dim));
    }
    return {program_.Declare(std::move(variable))};
  }

  void Bind(int64_t id, Ids variables) {
    if (id != 0 && !values_.emplace(id, std::move(variables)).second) {
      throw MalformedGraph(Format("value {} is defined twice", id));
    }
    bound_.push_back(id);
  }

  std::vector<Port> Operands(Element op) {
    std::vector<Port> ports;
    for (const Element operand : Items(op, "I")) {
      const int64_t id = Integer(operand["%"]);
      const auto found = values_.find(id);
      if (id != 0 && found == values_.end())
        throw MalformedGraph(Format("value {} is used where it is not defined", id));
      // A list counts as its items, or lists of lists could double with every operator.
      tally_.Add(Total::kOperands, id == 0 ? 1 : std::max<int64_t>(std::ssize(found->second), 1));
      ports.push_back({std::to_string(ports.size()), id == 0 ? Ids() : found->second});
    }
    return ports;
  }

  static Ids Joined(const std::vector<Port>& ports) {
    Ids ids;
    for (const Port& port : ports) ids.append_range(port.variables);
    return ids;
  }

  Block ReadRegion(Element region) {
    if (++depth_ > limits_.nesting)
      throw LimitExceeded(Format("branches and loops nest more than {} deep", limits_.nesting));
    tally_.Add(Total::kBlocks);
    Block block;
    const size_t outer_values = bound_.size();
    for (const Element body : Items(region, "blocks")) {
      for (const Element argument : Items(body, "args")) {
        const Ids ids = Declare(argument["TT"], Format("carried_{}", counts_["carried"]++));
        block.arguments.append_range(ids);
        Bind(Integer(argument["#"]), ids);
      }
      for (const Element op : Items(body, "ops")) ReadOperation(op, block);
    }
    // Nothing outside a region sees its values.
    for (; bound_.size() > outer_values; bound_.pop_back()) values_.erase(bound_.back());
    --depth_;
    return block;
  }

  void AddWeight(Element result, const std::string& name, bool has_record) {
    VariableId id = Declare(result["TT"], name).at(0);
    program_.variables[id].depth = 0;
    if (has_record) id = weights_.emplace(name, id).first->second;
    Bind(Integer(result["%"]), {id});
  }

  void ReadOperation(Element op, Block& block) {
    const std::string_view kind = Kind(op);
    ThrowIfCancelled(stop_);
    tally_.Add(Total::kOperators);
    RequireWithin(Extent::kOtherName, kind.size());
    if (kind.starts_with("onednn_op.")) throw CompiledFor("Paddle Inference's oneDNN dialect");
    if (kind == "p") {
      const std::string name(op["A"].at(3).get_string().value());
      const std::vector<Element> flags = Items(op, "OA");
      AddWeight(op["O"], name,
                flags.empty() ? !name.ends_with("non_persistable")
                              : PlainAttribute(flags[0]) != AttributeValue(int64_t{0}));
      return;
    }
    Operation operation{.source_type = std::string(kind.substr(kind.find('.') + 1)),
                        .inputs = Operands(op),
                        .attributes = ReadAttributes(op, "A", tally_)};
    if (ReadStructure(op, operation, block)) return;

    std::optional<InPlace> in_place;
    if (kind == "1.if" || kind == "1.while") {
      ReadControlFlow(op, operation);
    } else if (untranslated_.contains(operation.source_type)) {
      if (Operation copy = operation; kind.starts_with("1.")) in_place = TranslatePir(copy);
      operation.type = std::string(kUntranslatedPrefix) + operation.source_type;
    } else if (kind.starts_with("1.")) {
      in_place = TranslatePir(operation);
    } else {
      operation.type = "unknown." + operation.source_type;
    }
    ReadResults(op, operation);
    if (in_place && in_place->result < operation.outputs.size()) {
      if (const Ids& results = operation.outputs[in_place->result].variables; results.size() == 1)
        program_.variables[results[0]].storage = program_.variables[in_place->operand].storage;
    }
    if (!operation.blocks.empty()) operation.outputs = {{"out", Joined(operation.outputs)}};
    block.operations.push_back(std::move(operation));
  }

  // The operators that only wire the program, and become no operation.
  bool ReadStructure(Element op, Operation& operation, Block& block) {
    const std::string_view kind = Kind(op);
    const std::vector<Element> results = Items(op, "O");
    const Ids operands = Joined(operation.inputs);
    if (kind == "0.combine") {
      Bind(Integer(results.at(0)["%"]), operands);
    } else if (kind == "0.split") {
      for (size_t i = 0; i < results.size(); ++i) Bind(Integer(results[i]["%"]), {operands.at(i)});
    } else if (kind == "0.slice") {
      Bind(Integer(results.at(0)["%"]), {operands.at(Take<int64_t>(operation, "index"))});
    } else if (kind == "2.yield") {
      block.results = operands;
    } else if (kind == "1.pylayer") {
      InlineForward(op, block);
    } else if (kind == "0.parameter") {
      AddWeight(results.at(0), Take<std::string>(operation, "parameter_name"), true);
    } else if ((kind == "1.data" || kind == "1.feed") && depth_ == 0) {
      AddInput(op, Take<std::string>(operation, "name"));
    } else if (kind == "1.fetch" && depth_ == 0) {
      if (operands.size() > 1)
        throw Unsupported("an output that is a list or a sparse tensor is not supported");
      // A copy, because a later operator may work in place.
      const VariableId copy = program_.Declare(program_.variables[operands.at(0)]);
      program_.variables[copy].name = Take<std::string>(operation, "name");
      RequireWithin(Extent::kVariableName, program_.variables[copy].name.size());
      fetches_.emplace(Take<int64_t>(operation, "col"), copy);
      block.operations.push_back(Assignment(operands.at(0), copy));
    } else {
      return false;
    }
    return true;
  }

  // A PyLayer is its forward function, which runs once, as a part of the block around it.
  void InlineForward(Element op, Block& block) {
    --depth_;
    Block forward = ReadRegion(op["regions"].at(0));
    ++depth_;
    block.operations.append_range(std::views::as_rvalue(forward.operations));
    const std::vector<Element> results = Items(op, "O");
    for (size_t i = 0; i < results.size(); ++i) Bind(Integer(results[i]["%"]), {forward.results.at(i)});
  }

  void AddInput(Element op, const std::string& name) {
    const Element result = op["O"].at(0);
    if (Operation{.attributes = ReadAttributes(op, "OA", tally_)}.Take("persistable") ==
        AttributeValue(std::vector<int64_t>{1})) {
      AddWeight(result, name, true);
      return;
    }
    inputs_.push_back(Declare(result["TT"], name).at(0));
    Bind(Integer(result["%"]), {inputs_.back()});
  }

  void ReadControlFlow(Element op, Operation& operation) {
    operation.type = operation.source_type;
    const Ids operands = Joined(operation.inputs);
    operation.inputs = {{"cond", {operands.at(0)}}};
    if (operation.type == "while")
      operation.inputs.push_back({"init", Ids(operands.begin() + 1, operands.end())});
    for (const Element region : Items(op, "regions")) operation.blocks.push_back(ReadRegion(region));
    operation.blocks.resize(operation.type == "if" ? 2 : 1);
  }

  // PIR numbers its values. They are named "conv2d_0", "conv2d_1", ... in file order, and "topk_0.1" for a
  // second result.
  void ReadResults(Element op, Operation& operation) {
    const std::string stem = operation.type.substr(operation.type.find('.') + 1);
    const std::string name = Format("{}_{}", stem, counts_[stem]++);
    for (const Element result : Items(op, "O")) {
      const size_t index = operation.outputs.size();
      const int64_t id = Integer(result["%"]);
      tally_.Add(Total::kAttributes);
      Port& port = operation.outputs.emplace_back(std::to_string(index));
      if (id != 0) port.variables = Declare(result["TT"], index == 0 ? name : Format("{}.{}", name, index));
      Bind(id, port.variables);
    }
  }

  const Limits& limits_;
  const Untranslated& untranslated_;
  const std::stop_token& stop_;
  Tally tally_;
  int depth_ = -1;
  std::unordered_map<int64_t, Ids> values_;
  std::vector<int64_t> bound_;  // The keys of values_, in the order of their definition.
  std::unordered_map<std::string, int64_t> counts_;
  std::map<std::string, VariableId> weights_;  // A combined file is sorted by name.
  std::multimap<int64_t, VariableId> fetches_;
  Ids inputs_;
  Program program_;
};

}  // namespace

Program ReadPirProgram(std::string text, const Limits& limits, const Untranslated& untranslated,
                       const std::stop_token& stop) {
  text.reserve(text.size() + simdjson::SIMDJSON_PADDING);  // Here, as simdjson::pad may not throw.
  simdjson::dom::parser parser;
  parser.number_as_string(true);
  Element root;
  // simdjson's depth is one more than the levels that it takes.
  simdjson::error_code code =
      parser.allocate(text.size() + simdjson::SIMDJSON_PADDING, Most(Extent::kJsonDepth) + 1);
  if (code == simdjson::SUCCESS) code = parser.parse(simdjson::pad(text)).get(root);
  if (code == simdjson::DEPTH_ERROR) throw Exceeded(Extent::kJsonDepth);
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  if (code != simdjson::SUCCESS) throw JsonError();
  try {
    return Reader(limits, untranslated, stop).Read(root);
  } catch (const simdjson::simdjson_error& error) {
    throw MalformedGraph(Format("the JSON is not laid out as a PIR program ({})", error.what()));
  } catch (const std::out_of_range&) {
    throw MalformedGraph("an operator of the PIR program lacks an operand or a result");
  }
}

}  // namespace p2o::paddle
