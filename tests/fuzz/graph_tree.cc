#include "tests/fuzz/graph_tree.h"

#include <google/protobuf/unknown_field_set.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/base/error.h"

namespace p2o::fuzz {
namespace {

using google::protobuf::UnknownField;
using google::protobuf::UnknownFieldSet;
using simdjson::dom::element_type;

// A role is the last three keys of a path, so that it is the same inside a loop's body.
std::string JsonRole(std::string_view parent, std::string_view key) {
  if (std::ranges::count(parent, '/') >= 3) parent.remove_prefix(parent.find('/', 1));
  return Format("{}/{}", parent, key);
}

Tree FromJson(simdjson::dom::element element, std::string key, std::string role) {
  Tree tree{.key = std::move(key), .role = std::move(role)};
  if (element.is_object()) {
    tree.kind = Tree::kObject;
    simdjson::dom::array operands;
    const bool computes = element["I"].get(operands) == simdjson::SUCCESS && operands.size() > 0;
    for (const auto [name, value] : simdjson::dom::object(element)) {
      Tree& child = tree.children.emplace_back(FromJson(value, std::string(name), JsonRole(tree.role, name)));
      child.is_hint = name == "OA" || name == "base_code" || (name == "O" && computes);
    }
  } else if (element.is_array()) {
    tree.kind = Tree::kArray;
    for (const auto item : simdjson::dom::array(element))
      tree.children.push_back(FromJson(item, "", tree.role + "[]"));
  } else if (element.is_string()) {
    tree.kind = Tree::kText;
    tree.text = element.get_string().value();
  } else if (element.is_bool()) {
    tree.kind = Tree::kBool;
    tree.integer = element.get_bool().value();
  } else if (element.type() == element_type::INT64) {
    tree.kind = Tree::kInt;
    tree.integer = element.get_int64();
    tree.is_size = tree.role.contains("/D");
  } else if (element.is_number()) {
    tree.kind = Tree::kDouble;
    tree.real = element.get_double();
  }
  return tree;
}

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  for (const unsigned char c : text) {
    if (c < ' ' || c == '"' || c == '\\') {
      out += Format("\\u{:04x}", int{c});
    } else {
      out += static_cast<char>(c);
    }
  }
  out += '"';
}

void AppendJson(const Tree& tree, std::string& out) {
  switch (tree.kind) {
    case Tree::kInt:
      out += std::to_string(tree.integer);
      return;
    case Tree::kBool:
      out += tree.integer != 0 ? "true" : "false";
      return;
    case Tree::kDouble:
      out += Format("{:e}", std::isfinite(tree.real) ? tree.real : 1e308);
      return;
    case Tree::kText:
      AppendJsonString(tree.text, out);
      return;
    case Tree::kArray:
    case Tree::kObject:
      break;
    default:
      out += "null";
      return;
  }
  const bool is_object = tree.kind == Tree::kObject;
  out += is_object ? '{' : '[';
  for (const Tree& child : tree.children) {
    if (&child != tree.children.data()) out += ',';
    if (is_object) {
      AppendJsonString(child.key, out);
      out += ':';
    }
    AppendJson(child, out);
  }
  out += is_object ? '}' : ']';
}

// Paths of field numbers in Paddle's framework.proto: blocks, their variables and operators, and the version.
constexpr auto kMessages = std::to_array<std::string_view>(
    {"/1", "/1/3", "/1/3/2", "/1/3/2/3", "/1/3/2/3/1", "/1/3/2/4", "/1/3/2/4/1", "/1/4", "/1/4/1", "/1/4/2",
     "/1/4/4", "/1/4/4/20", "/1/4/4/21", "/4"});

// An attribute's declared kind, a variable's flags, and all of a variable that an operator computes.
bool IsProtobufHint(const Tree& tree) {
  if (tree.role == "/1/3" && !tree.children.empty()) {
    const std::string& name = tree.children.front().text;
    return name.contains("tmp_") || name == "feed" || name == "fetch";
  }
  return tree.role == "/1/4/4/2" || (tree.role.starts_with("/1/3/") && tree.role >= "/1/3/4");
}

bool ParseMessage(std::string_view bytes, Tree& message) {
  UnknownFieldSet fields;
  if (!fields.ParseFromString(bytes)) return false;
  message.kind = Tree::kMessage;
  for (int i = 0; i < fields.field_count(); ++i) {
    const UnknownField& field = fields.field(i);
    if (field.type() == UnknownField::TYPE_GROUP) return false;
    const std::string key = std::to_string(field.number());
    Tree tree{.key = key, .role = Format("{}/{}", message.role, key)};
    if (field.type() == UnknownField::TYPE_VARINT) {
      tree.kind = tree.role == "/1/4/4/10" ? Tree::kBool : Tree::kInt;
      tree.integer = static_cast<int64_t>(field.varint());
      tree.is_size = tree.role == "/1/3/2/3/1/2" || tree.role.starts_with("/1/4/4/");
    } else if (field.type() == UnknownField::TYPE_FIXED32) {
      tree.kind = Tree::kFloat;
      tree.real = std::bit_cast<float>(field.fixed32());
    } else if (field.type() == UnknownField::TYPE_FIXED64) {
      tree.kind = Tree::kDouble;
      tree.real = std::bit_cast<double>(field.fixed64());
    } else if (!std::ranges::contains(kMessages, tree.role)) {
      tree.kind = Tree::kText;
      tree.text = field.length_delimited();
    } else if (!ParseMessage(field.length_delimited(), tree)) {
      return false;
    }
    tree.is_hint = IsProtobufHint(tree);
    message.children.push_back(std::move(tree));
  }
  return true;
}

std::string SerializeMessage(const Tree& message) {
  UnknownFieldSet fields;
  for (const Tree& tree : message.children) {
    const int number = std::stoi(tree.key);
    if (tree.kind == Tree::kFloat) {
      fields.AddFixed32(number, std::bit_cast<uint32_t>(static_cast<float>(tree.real)));
    } else if (tree.kind == Tree::kDouble) {
      fields.AddFixed64(number, std::bit_cast<uint64_t>(tree.real));
    } else if (tree.is_number()) {
      fields.AddVarint(number, tree.integer);
    } else {
      fields.AddLengthDelimited(number, tree.kind == Tree::kText ? tree.text : SerializeMessage(tree));
    }
  }
  std::string bytes;
  return fields.SerializeToString(&bytes) ? bytes : "";
}

}  // namespace

std::optional<Tree> ParseGraph(std::string_view bytes) {
  if (bytes.starts_with('{')) {
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    if (parser.parse(bytes.data(), bytes.size()).get(root) != simdjson::SUCCESS) return std::nullopt;
    return FromJson(root, "", "");
  }
  Tree root;
  if (!ParseMessage(bytes, root)) return std::nullopt;
  return root;
}

std::string Serialize(const Tree& root) {
  if (root.kind == Tree::kMessage) return SerializeMessage(root);
  std::string json;
  AppendJson(root, json);
  return json;
}

}  // namespace p2o::fuzz
